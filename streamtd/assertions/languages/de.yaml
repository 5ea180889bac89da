# German. The lists are model-written. Each key is explained in docs/assertions.md.
# Case and accents are ignored. Phrases match whole words, and the longest wins.

code: de
stemmer: german
capitalises_nouns: true

fillers: [
  der, die, das, den, dem, des, ein, eine, einen, einem, einer, eines, dies, diese, dieser, dieses, ich, du,
  er, sie, es, wir, ihr, man, sich, mir, mich, uns, mein, meine, sein, seine, ihre, dass, ist, sind, war,
  waren, bin, sei, hat, haben, habe, hatte, wird, werden, wurde, wurden, worden, gibt, gab, kann, zu, so,
  sehr, mehr, alle, alles, auch, noch, schon, bereits, nur, fast, mindestens, etwa, doch, ja, mal, da, hier,
  jetzt, gerade, soeben, heute, heute morgen, heute früh, heute abend, heute nacht, eilmeldung, eil, achtung,
  aktuell, breaking, update, nachricht, meldung, video, foto, fotos, bild, bilder, zeigt, live, laut,
  behörden, großer, große, definitiv, wirklich, völlig, komplett, total, gar, überhaupt, bitte, danke, hallo,
  krass, oh gott, mein gott, schrecklich, furchtbar, traurig, unglaublich, nicht nur, kein wunder, kein witz,
  ohne worte, oh nein,
]

links: [
  und, oder, aber, sondern, obwohl, wenn, als, während, bis, seit, vor, in, im, an, am, auf, bei, beim, mit,
  von, vom, für, über, unter, zum, zur, aus, gegen, um, nahe, wie,
]

absorbers: [sagt, sagen, sagte, weiß, wissen, wusste, verstehe, erklärt, ob]

causes: [weil, wegen, aufgrund, infolge, durch, verursacht durch, nach]

negations: [
  nicht, kein, keine, keinen, keinem, keiner, nie, niemals, niemand, nichts, weder, ohne, keineswegs,
  nicht mehr,
]

closing_negations: [nicht, nie]

reversals: [
  keine beweise, keine belege, keine hinweise, dementiert, dementieren, bestreitet, widerlegt, fälschlich,
  fälschlicherweise, entgegen gerüchten, entgegen berichten, glaube nicht,
]

opposites: {
  illegal: legal, unsicher: sicher, unverletzt: verletzt, unbeschädigt: beschädigt, unschuldig: schuldig,
}

refutations: [
  falsch, falsche, falsches, falschmeldung, falschmeldungen, falschinformation, fehlalarm, fake, fake news,
  fälschung, gefälscht, gefälschte, gefälschtes, hoax, ente, unwahr, erfunden, manipuliert, montage,
  desinformation, mythos, haltlos, ist gelogen, ist eine lüge, ki generiert, ist alt, altes foto, altes bild,
  altes video, ist von 2000, ist aus 2000, stammt von 2000, stammt aus 2000, aus dem jahr 2000,
  aus dem zusammenhang, nie passiert, nicht passiert,
]

denials: [
  lüge, lügen, lügner, gelogen, quatsch, unsinn, blödsinn, schwachsinn, humbug, photoshop, glaube ich nicht,
  glaub ich nicht, keine beweise,
]

retorts: [nein, nö, nee]

objections: [du irrst, sie irren, du liegst falsch, sie liegen falsch, du lügst, sie lügen, sehe ich anders]

critics: [wer sagt, wer behauptet, alle die sagen, hört auf zu sagen, hör auf zu sagen, ich wünschte]

doubts: [
  bezweifle, zweifel, zweifelhaft, fraglich, unbestätigt, kaum zu glauben, schwer zu glauben, wenn das stimmt,
  gerücht, gerüchte, quelle bitte, skeptisch,
]

affirmations: [stimmt, wahr, richtig, korrekt, genau, hast recht]

confirmations: [bestätigt, bestätigen, verifiziert, ist echt, selbst gesehen, war dabei]

hedges: [
  angeblich, offenbar, anscheinend, mutmaßlich, mutmaßliche, mutmaßlicher, möglicherweise, vermutlich,
  vielleicht, wohl, soll, sollen, könnte, berichten zufolge, unbestätigt, gerücht, gerüchte,
]

question_markers: [stimmt es, stimmt das, weiß jemand ob, kann das jemand bestätigen]

question_words: [
  quelle, quellen, beweis, beweise, beleg, belege, link, stimmt, stimmt es, stimmt das, wahr, echt, wirklich,
  ernsthaft, offiziell, witz,
]

open_questions: [
  wer, wann, wo, warum, wieso, welche, welcher, welches, wie viele, wie lange, was ist passiert,
]

concerns: [beileid, gedanken, beten, helfen, hilfe, spenden, oh nein, mein gott, mein, meine]

outcomes: [tot, verletzt, festgenommen, vermisst, gerettet, anschlag, bombe, brandstiftung]

common: [
  abend, angriff, auto, bahnhof, bank, brand, brücke, bürgermeister, bus, damm, erdbeben, evakuieren,
  explosion, familie, feuer, feuerwehr, flughafen, flugzeug, fluss, frau, gebäude, geschlossen, gesperrt,
  gestern, hafen, haus, hochwasser, impfung, innenstadt, jahr, kind, kirche, krankenhaus, krieg, land, leben,
  leute, machen, mann, markt, mensch, minister, morgen, nacht, neu, opfer, platz, polizei, präsident, regen,
  regierung, rücktritt, schaden, schiff, schule, stadt, straße, strom, stunde, sturm, tag, unfall, wasser,
  welt, woche, zeit, zentrum, zug, gut, andere, immer, viel,
]

before_places: [in, bei, nahe]

numbers: {
  "null": 0, zwei: 2, drei: 3, vier: 4, fünf: 5, sechs: 6, sieben: 7, acht: 8, neun: 9, zehn: 10, elf: 11,
  zwölf: 12, dreizehn: 13, vierzehn: 14, fünfzehn: 15, zwanzig: 20, dreißig: 30, vierzig: 40, fünfzig: 50,
  sechzig: 60, siebzig: 70, achtzig: 80, neunzig: 90, hundert: 100, tausend: 1000, million: 1000000,
  millionen: 1000000, dutzende: 24, hunderte: 200, tausende: 2000,
}

vague_numbers: [dutzende, hunderte, tausende]

synonyms: [
  [tot, tote, toter, toten, getötet, gestorben, stirbt, sterben, starb, starben, todesopfer, ums leben],
  [verletzt, verletzte, verletzter, verletzten], [festgenommen, verhaftet, gefasst, festnahme],
  [brand, feuer, brennt, großbrand, in flammen], [eingestürzt, einsturz, stürzt ein, zusammengebrochen],
  [zurückgetreten, rücktritt, tritt zurück], [hochwasser, überschwemmung, flut],
]
