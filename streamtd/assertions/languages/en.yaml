# English. The lists are model-written. Each key is explained in docs/assertions.md.
# Case, accents and apostrophes are ignored. Phrases match whole words, so inflected forms are listed too.
# The longest phrase wins, so some fillers are here only to hide a shorter cue: "not only" hides "not".

fillers: [
  a, an, the, this, that, these, those, there, there's, that's, here, it, its, i, i'm, i've, me, my, we, we've, our, us, you, your, you're, u, ur,
  he, he's, him, his, she, she's, her, they, they're, them, their, is, are, was, were, am, be, been, being, has, have, had, having, do, does, did,
  will, would, can, shall, should, must, got, get, gets, getting, of, to, as, up, out, so, too, also, very, just, now, right now, still, yet,
  already, again, even, ever, only, all, any, some, such, more, than, then, about, around, at least, at all, nearly, almost, approximately, really, actually,
  totally, completely, entirely, absolutely, definitely, literally, clearly, obviously, simply, indeed, in fact, officially, currently, quite,
  what, which, who, how, why, one of, the one, this one, that one, someone, anyone, anybody, everyone, today, tonight, this morning, this afternoon, this evening, earlier,
  breaking, breaking news, news, update, updated, updates, urgent, alert, just in, developing, latest, live, watch, video, photo, photos, pic, pics,
  exclusive, official, officials, authorities, report, reports, reported, reporting, say, says, said, saying, tells, told, according to, sources,
  happening, happened, details, story, read, please, pls, plz, share, retweet, rt, mt, via, amp, fyi, icymi, heads up,
  ap, afp, reuters, cnn, bbc, cbc, nbc, abc, cbs,
  wow, omg, omfg, wtf, lol, lmao, haha, hahaha, smh, ugh, oh, ah, hey, hi, hello, ok, okay, yeah, whoa, woah, damn, shit, fuck, fucking, holy, yikes, geez,
  oh my god, my god, oh god, jesus christ, oh no, thanks, thank you, good morning, good night, stay safe, be safe, rip, guys, folks,
  sad, awful, terrible, horrible, horrific, tragic, shocking, scary, crazy, insane, amazing, awesome, nice, cool, heartbreaking, unbelievable, huge, massive, big, major,
  not only, not just, no doubt, no wonder, no matter, no words, no joke, not to mention, why not, or not, can't wait, can't believe, cannot believe,
  never forget, no less than, no fewer than, believe it or not, come true, true colors, true colours, true hero, true heroes, false flag,
]

links: [
  and, or, but, because, since, although, though, while, when, where, if, after, before, until, despite, however, in, on, at, near, by, for, from,
  with, into, over, under, during, outside, inside, across, off, following, amid, due to,
]

negations: [
  not, no, never, none, nobody, no one, nothing, neither, nor, without, cannot, no longer, isn't, aren't, wasn't, weren't, hasn't, haven't, hadn't,
  don't, doesn't, didn't, won't, wouldn't, can't, couldn't, shouldn't, ain't, failed to, fails to,
]

reversals: [
  false that, untrue that, not true that, isn't true that, not the case that, a lie that, a myth that, no evidence that, no evidence, no sign that, no truth,
  deny, denies, denied, denying, refute, refutes, refuted, rule out, rules out, ruled out, dismisses reports, dismissed reports, contrary to reports,
]

refutations: [
  false, falsely, fake, faked, fake news, hoax, untrue, debunk, debunks, debunked, bogus, fabricated, photoshopped, doctored, unfounded, baseless,
  misinformation, disinformation, false alarm, retracted, is a lie, is a myth, never happened, didn't happen, did not happen,
]

denials: [
  lie, lies, lying, lied, liar, liars, bullshit, bs, bollocks, nonsense, rubbish, incorrect, inaccurate, misleading, misinformed, made up, making things up, photoshop, satire,
  you're wrong, you are wrong, that's wrong, this is wrong, that is wrong, it's wrong, got it wrong, wrong info, wrong information, nope, disagree,
  don't believe, do not believe, don't buy, not buying, stop spreading, spreading rumors, spreading rumours, check your facts, get your facts, facts straight,
  no it isn't, no it's not, no it is not, no it wasn't, no it didn't, no it hasn't, no he didn't, no he wasn't, no they didn't, no they weren't,
  no such thing, not what happened, not the case, no proof, no evidence, impossible, old news, old photo, old picture, old video, correction,
]

doubts: [
  doubt, doubts, doubtful, dubious, skeptical, sceptical, questionable, fishy, suspicious, unlikely, hard to believe, not sure, not so sure, not convinced, citation needed,
  source please, your source, any source, any proof, any evidence, prove it, show proof, how do you know, are you sure, says who, is this true, is it true, is that true,
  is this real, is this confirmed, can anyone confirm, can you confirm, please confirm, pls confirm, please verify, verify, needs confirmation,
  unconfirmed, unverified, not confirmed, not been confirmed, not yet confirmed, not verified, no confirmation, if true, if this is true, if that's true, if it's true,
  hope this isn't true, hope it's not true, hope this is not true, speculation, speculating, speculate, rumor, rumour, rumors, rumours,
  doesn't add up, makes no sense, doesn't make sense, yeah right,
]

affirmations: [
  true, confirm, confirms, confirmed, can confirm, verified, correct, accurate, is real, it's real, legit, agree, agreed, exactly, yes, yep, yup,
  that's right, you're right, you are right, i saw it, saw it too, saw it myself,
]

hedges: [
  reportedly, allegedly, alleged, apparently, supposedly, purportedly, possibly, possible, probably, perhaps, maybe, may, might, could, likely, seems, seem, appears,
  appear, believed, suspected, unconfirmed, unverified, not confirmed, not been confirmed, not yet confirmed, not verified, no confirmation, rumor, rumour, rumors, rumours,
  rumored, rumoured, reports of, reports say, reports that, reports suggest, sources say, i heard, i hear, hearing, i think, word is, said to, if true, not sure,
]

question_words: [
  what, what's, who, who's, why, how, where, when, which, is, are, was, were, do, does, did, has, have, can, could, would, any, anyone, isn't, aren't, wasn't, didn't,
  doesn't, really, seriously, sure, source, sources, proof, evidence, link, real,
]

question_markers: [is it true, is this true, is that true, can anyone confirm, does anyone know, anyone know if, wondering if, wonder if]

places: [
  afghanistan, algeria, argentina, australia, austria, bangladesh, belarus, belgium, bolivia, brazil, britain, bulgaria, cambodia, canada, chile, china, colombia, congo,
  croatia, cuba, denmark, ecuador, egypt, england, ethiopia, finland, france, germany, ghana, greece, guatemala, haiti, hungary, iceland, india, indonesia, iran, iraq,
  ireland, israel, italy, japan, jordan, kenya, north korea, south korea, lebanon, libya, malaysia, mali, mexico, morocco, myanmar, nepal, netherlands, new zealand,
  nigeria, norway, pakistan, palestine, peru, philippines, poland, portugal, qatar, romania, russia, saudi arabia, scotland, serbia, singapore, somalia, south africa,
  spain, sri lanka, sudan, sweden, switzerland, syria, taiwan, thailand, tunisia, turkey, uganda, ukraine, venezuela, vietnam, wales, yemen, zimbabwe,
  alabama, alaska, arizona, arkansas, california, colorado, connecticut, delaware, florida, georgia, hawaii, idaho, illinois, indiana, iowa, kansas, kentucky, louisiana,
  maine, maryland, massachusetts, michigan, minnesota, mississippi, missouri, montana, nebraska, nevada, new hampshire, new jersey, new mexico, new york, north carolina,
  south carolina, north dakota, south dakota, ohio, oklahoma, oregon, pennsylvania, rhode island, tennessee, texas, utah, vermont, virginia, washington, wisconsin, wyoming,
  alberta, ontario, quebec, queensland, new south wales,
  amsterdam, ankara, athens, atlanta, auckland, austin, baghdad, baltimore, bangkok, barcelona, beijing, beirut, berlin, birmingham, bogota, boston, brisbane, bristol, brooklyn,
  brussels, budapest, buenos aires, cairo, calgary, cape town, chicago, cleveland, copenhagen, dallas, damascus, delhi, denver, detroit, dhaka, dubai, dublin, edinburgh,
  edmonton, frankfurt, gaza, geneva, glasgow, hamburg, helsinki, hong kong, houston, istanbul, jakarta, jerusalem, johannesburg, kabul, karachi, kyiv, lagos, las vegas,
  leeds, lima, lisbon, liverpool, london, los angeles, lyon, madrid, manchester, manhattan, manila, marseille, melbourne, miami, milan, minneapolis, montreal, moscow, mumbai,
  munich, nairobi, naples, nashville, new orleans, orlando, osaka, oslo, ottawa, paris, perth, philadelphia, phoenix, pittsburgh, portland, prague, rio, rome, san diego,
  san francisco, santiago, sao paulo, seattle, seoul, shanghai, st louis, stockholm, sydney, taipei, tehran, tel aviv, tokyo, toronto, vancouver, vienna, warsaw, zurich,
  nyc, new york city, kiev, uk, united kingdom, usa, united states,
]

before_places: [in, near, at, outside, across, downtown, northern, southern, eastern, western]

after_places: [county, city, province, district, township, village, street, avenue, road, boulevard, river, island, valley]

numbers: {
  zero: 0, one: 1, two: 2, three: 3, four: 4, five: 5, six: 6, seven: 7, eight: 8, nine: 9, ten: 10, eleven: 11, twelve: 12, thirteen: 13, fourteen: 14,
  fifteen: 15, sixteen: 16, seventeen: 17, eighteen: 18, nineteen: 19, twenty: 20, thirty: 30, forty: 40, fifty: 50, sixty: 60, seventy: 70, eighty: 80,
  ninety: 90, dozen: 12, hundred: 100, thousand: 1000, k: 1000, million: 1000000, billion: 1000000000, bn: 1000000000,
}

synonyms: [
  [dead, die, dies, died, dying, death, deaths, kill, kills, killed, killing, fatalities, deceased, passed away, passes away],
  [injured, injures, injury, injuries, hurt, wounded, wounds],
  [shot, shoot, shoots, shooting, shootings, shots, gunfire, gunshots, shots fired],
  [gunman, gunmen, shooter, shooters],
  [explosion, explosions, explode, explodes, exploded, blast, blasts, blew up, blown up],
  [fire, fires, blaze, ablaze, burning, flames, caught fire, catches fire],
  [collapse, collapses, collapsed, collapsing, caved in, fell down, fallen down, came down, come down, gave way],
  [earthquake, earthquakes, quake, tremor],
  [hit, hits, strike, strikes, struck],
  [police, cop, cops, police officer, police officers, policeman],
  [arrest, arrests, arrested, detained, in custody, into custody, apprehended, captured],
  [close, closes, closed, closure, shut, shuts, shut down, shuts down],
  [lockdown, locked down, lock down],
  [evacuate, evacuates, evacuated, evacuating, evacuation, evacuations],
  [cancel, cancels, canceled, cancelled, called off],
  [resign, resigns, resigned, resignation, quits, steps down, stepped down],
  [identified, identify, identifies, named, id'd],
  [plane, planes, aircraft, airplane, airliner, jet],
  [child, children, kid, kids],
  [people, persons, ppl],
  [man, men], [woman, women], [teen, teens, teenager, teenagers], [home, homes, house, houses],
  [find, finds, found, discovered], [see, sees, seen, saw, spotted], [take, takes, took, taken], [hold, holds, held], [win, wins, won], [lose, loses, lost],
  [fall, falls, fell, fallen], [steal, steals, stole, stolen], [begin, begins, began, begun, start, starts, started], [buy, buys, bought], [sink, sinks, sank, sunk],
  [outage, outages, blackout, power outage, power cut],
  [government, govt], [prime minister, pm], [highway, hwy], [route, rte], [street, st], [road, rd], [avenue, ave], [percent, per cent, pct],
  [new york, nyc, new york city], [kyiv, kiev], [britain, uk, united kingdom], [usa, united states],
]

suffixes: [ings, ing, ies, ied, ed, es, s, e, y]
