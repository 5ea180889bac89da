# French. The lists are model-written. Each key is explained in docs/assertions.md.
# Case and accents are ignored. Phrases match whole words, and the longest wins.

code: fr
stemmer: french

fillers: [
  le, la, les, un, une, des, de, du, au, aux, à, ce, cet, cette, ces, ça, cela, ceci, c'est, c'était, s'est,
  se, je, j'ai, tu, il, ils, elle, elles, "on", nous, vous, me, te, lui, leur, leurs, mon, ma, mes, son, sa,
  ses, notre, votre, que, qu'il, qu'elle, qu'un, qu'une, d'un, d'une, qui, est, sont, était, été, être, soit,
  suis, a, ont, avait, ait, eu, y, il y a, va, vient de, ne, n'est, n'a, n'y, n'ont, n'était, très, plus,
  tout, toute, tous, aussi, encore, déjà, seulement, presque, au moins, bien, ici, maintenant, aujourd'hui,
  ce matin, cet après midi, ce soir, cette nuit, urgent, alerte, flash, dernière minute, info, vidéo, photo,
  photos, image, images, montre, en direct, selon, autorités, sources, gros, grand, grande, énorme, vraiment,
  totalement, complètement, du tout, absolument, s'il vous plaît, svp, merci, bonjour, mdr, mon dieu,
  quelle horreur, terrible, triste, incroyable, non seulement, pas seulement, sans doute, oh non, pas de mots,
]

links: [
  et, ou, mais, si, quand, lorsque, pendant, depuis, avant, dans, en, sur, sous, avec, par, pour, chez, entre,
  contre, vers, près de, comme, lors,
]

absorbers: [dit, disent, sait, sais, savait, savais, comprends, explique]

causes: [
  parce que, car, à cause de, à cause du, en raison de, en raison du, causé par, provoqué par, suite à, après,
]

negations: [pas, jamais, aucun, aucune, rien, ni, sans, non, nullement, n'est plus, n'a plus, n'y a plus]

closing_negations: [pas, jamais]

reversals: [
  faux que, pas vrai que, aucune preuve, rien ne prouve, dément, démentent, a démenti, nie, nient, à tort,
  faussement, contrairement aux rumeurs, ne crois pas que,
]

opposites: {
  illégal: légal, illégale: légale, indemne: blessé, indemnes: blessés, vivant: mort, impropre: propre,
}

refutations: [
  faux, fausse, fausses, intox, infox, canular, fake, fake news, fausse nouvelle, fausse information,
  fausse alerte, démenti, démentie, montage, photomontage, truqué, truquée, retouchée, manipulée,
  désinformation, mythe, infondé, infondée, inventé, inventée, générée par ia, généré par ia, hors contexte,
  est ancienne, est ancien, est vieille, vieille photo, vieille vidéo, date de 2000, datent de 2000,
  est de 2000, vient d'un autre, jamais arrivé, jamais eu lieu,
]

denials: [
  mensonge, mensonges, menteur, menteurs, n'importe quoi, bidon, mytho, foutaises, conneries, photoshop,
  n'y crois pas, j'y crois pas, arrêtez de relayer, arrêtez de diffuser, aucune preuve,
]

retorts: [non, pas du tout]

objections: [tu te trompes, vous vous trompez, tu as tort, vous avez tort, tu mens, vous mentez, pas d'accord]

critics: [ceux qui disent, ceux qui crient, arrêtez de dire, arrête de dire, j'aimerais que ce soit]

doubts: [
  j'en doute, je doute, douteux, à vérifier, à confirmer, difficile à croire, si c'est vrai, rumeur, rumeurs,
  pas sûr, source svp, quelqu'un peut confirmer, sceptique,
]

affirmations: [vrai, vraie, exact, exactement, oui, d'accord, tu as raison, vous avez raison]

confirmations: [confirmé, confirmée, confirment, confirmer, vérifié, vérifiée, je l'ai vu, j'y étais]

hedges: [
  apparemment, semble, il paraît, présumé, présumée, possible, peut être, probablement, aurait, auraient,
  serait, seraient, à confirmer, rumeur, rumeurs,
]

question_markers: [est ce que, est ce vrai, est il vrai, quelqu'un sait si, quelqu'un peut confirmer]

question_words: [
  source, sources, preuve, preuves, lien, vrai, vraiment, sérieux, sérieusement, sûr, officiel, blague,
]

open_questions: [quand, combien, comment, pourquoi, quel, quelle, quels, lequel]

concerns: [courage, pensées, condoléances, prières, aider, aide, don, oh non, mon dieu, mon, ma]

outcomes: [mort, blessé, interpellé, disparu, disparus, sauvé, sauvés, attentat, bombe]

common: [
  accident, aéroport, an, attaque, avion, banque, barrage, bateau, bus, camion, centre, chose, dégât,
  démissionner, dire, eau, école, église, enfant, état, évacuer, explosion, faire, fait, famille, femme,
  fermer, feu, fleuve, gare, gens, gouvernement, guerre, heure, hier, homme, hôpital, immeuble, incendie,
  inondation, jour, maire, maison, marché, matin, métro, ministre, monde, nouveau, nuit, pays, personne, peut,
  place, pluie, police, pompier, pont, port, président, rivière, route, rue, séisme, semaine, tempête, temps,
  train, urgence, vaccin, victime, vie, ville, voiture, zone, bon, autre, fois,
]

before_places: [à, près de]

numbers: {
  zéro: 0, deux: 2, trois: 3, quatre: 4, cinq: 5, six: 6, sept: 7, huit: 8, neuf: 9, dix: 10, onze: 11,
  douze: 12, treize: 13, quatorze: 14, quinze: 15, seize: 16, vingt: 20, trente: 30, quarante: 40,
  cinquante: 50, soixante: 60, quatre vingts: 80, quatre vingt: 80, cent: 100, cents: 100, mille: 1000,
  million: 1000000, millions: 1000000, dizaines: 24, centaines: 200, milliers: 2000,
}

vague_numbers: [dizaines, centaines, milliers]

synonyms: [
  [mort, morts, morte, mortes, meurt, tué, tués, tuée, décédé, décédés, décédée, décès],
  [blessé, blessés, blessée, blessées], [interpellé, interpellés, arrêté, arrêtés, arrêtée],
  [séisme, tremblement de terre], [incendie, incendies, feu],
  [effondré, effondrée, effondrement, s'effondre, écroulé, écroulée, s'écroule],
]
