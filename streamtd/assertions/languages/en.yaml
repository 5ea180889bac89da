# English. The lists are model-written. Each key is explained in docs/assertions.md.
# Case, accents and apostrophes are ignored. Phrases match whole words, so inflected forms are listed too.
# The longest phrase wins, so some fillers are here only to hide a shorter cue: "not only" hides "not".

code: en

fillers: [
  a, an, the, this, that, these, those, there, there's, that's, here, it, its, i, i'm, i've, me, my, we,
  we've, our, us, you, your, you're, u, ur, he, he's, him, his, she, she's, her, they, they're, them, their,
  is, are, was, were, am, be, been, being, has, have, had, having, do, does, did, will, would, can, shall,
  should, must, got, get, gets, getting, of, to, as, up, out, so, too, also, very, just, now, right now,
  still, yet, already, again, even, ever, only, all, any, some, such, more, than, then, about, around,
  at least, at all, nearly, almost, approximately, really, actually, totally, completely, entirely,
  absolutely, definitely, literally, clearly, obviously, simply, indeed, in fact, officially, currently,
  quite, one of, the one, this one, that one, someone, anyone, anybody, everyone, today, tonight,
  this morning, this afternoon, this evening, earlier, breaking, breaking news, news, update, updated,
  updates, urgent, alert, just in, developing, latest, live, watch, video, photo, photos, pic, pics,
  exclusive, official, officials, authorities, report, reports, reported, reporting, according to, sources,
  witness, witnesses, eyewitness, eyewitnesses, please pray, pray for them, stay tuned, take care, more soon,
  more to follow, spread the word, nd, th, w, happening, happened, details, story, read, please, pls, plz,
  share, retweet, rt, mt, via, amp, fyi, icymi, heads up, ap, afp, reuters, cnn, bbc, cbc, nbc, abc, cbs, wow,
  omg, omfg, wtf, lol, lmao, haha, hahaha, smh, ugh, oh, ah, hey, hi, hello, ok, okay, yeah, whoa, woah, damn,
  shit, fuck, fucking, holy, yikes, geez, oh my god, my god, oh god, jesus christ, oh no, thanks, thank you,
  good morning, good night, stay safe, be safe, rip, guys, folks, sad, awful, terrible, horrible, horrific,
  tragic, shocking, scary, crazy, insane, amazing, awesome, nice, cool, heartbreaking, unbelievable, huge,
  massive, big, major, please no, god no, not only, not just, nothing but, never seen anything, can't stop,
  can't even, can't imagine, no doubt, no wonder, no matter, no words, no joke, not to mention, why not,
  or not, can't wait, can't believe, cannot believe, never forget, no less than, no fewer than,
  believe it or not, come true, true colors, true colours, true hero, true heroes, false flag, image, images,
  footage, clip, shows, showing, no idea, no clue, no comment, not surprised, no surprise, not again,
  no way to treat, false alarms, lie down, lies ahead, lying down, lying on, lying in, not clear, not known,
  not yet clear, not yet known, not as,
]

links: [
  and, or, but, since, although, though, while, when, where, if, after, before, until, despite, however, in,
  on, at, near, by, for, from, with, into, over, under, during, outside, inside, across, off, following, amid,
]

absorbers: [
  say, says, said, saying, tell, tells, told, know, knows, known, knew, heard, hear, realise, realize,
  realised, realized, understand, explain, explained, mean, forget, what, which, who, how, why, whether,
]

causes: [
  because, because of, due to, caused by, blamed on, sparked by, triggered by, started by, as a result of,
  thanks to, owing to, after, following,
]

negations: [
  not, no, never, none, nobody, no one, nothing, neither, nor, without, cannot, no longer, isn't, aren't,
  wasn't, weren't, hasn't, haven't, hadn't, don't, doesn't, didn't, won't, wouldn't, can't, couldn't,
  shouldn't, ain't, failed to, fails to, fail to, unable to, refused to, refuses to, yet to,
]

reversals: [
  false that, untrue that, not true that, isn't true that, not the case that, a lie that, a myth that,
  no evidence that, no evidence, no sign that, no truth, deny, denies, denied, denying, refute, refutes,
  refuted, rule out, rules out, ruled out, dismisses reports, dismissed reports, contrary to reports,
  don't believe, do not believe, don't think, do not think, falsely, wrongly, debunk, debunks, debunking,
  no proof that, there is no proof, no sign of, no reports that, no basis, contrary to claims,
  contrary to rumours, contrary to rumors, despite claims, despite rumours, despite rumors, dismisses claims,
  dismissed claims, dismisses rumours, dismisses rumors, rejects claims, rejected claims, does not show,
  doesn't show, do not show, don't show, claims to show, claiming to show, purports to show,
  purporting to show,
]

opposites: {
  unsafe: safe, unharmed: injured, unhurt: injured, uninjured: injured, unarmed: armed, illegal: legal,
  unlawful: legal, undamaged: damaged, unaffected: affected, ineffective: effective, unrelated: related,
  unavailable: available, innocent: guilty, alive: dead, harmless: harmful, undrinkable: drinkable,
  unchanged: changed, unsuccessful: successful, ineligible: eligible, invalid: valid,
}

refutations: [
  false, fake, faked, fake news, hoax, untrue, debunked, bogus, fabricated, photoshopped, doctored, unfounded,
  baseless, misinformation, disinformation, false alarm, retracted, is a lie, is a myth, never happened,
  didn't happen, did not happen, myth, fakes, hoaxes, disproved, disproven, staged, deepfake, ai generated,
  generated by ai, made with ai, made by ai, is ai, computer generated, cgi, digitally altered, manipulated,
  miscaptioned, misattributed, mislabelled, mislabeled, out of context, is satire, was satire, is a scam,
  is a prank, was a prank, is made up, was made up, are made up, is nonsense, is incorrect, are incorrect,
  are wrong, was a lie, are lies, is misleading, is inaccurate, is not real, isn't real, not genuine,
  not authentic, is old, are old, old photo, old picture, old pic, old image, old video, old footage,
  old news, is years old, is from 2000, are from 2000, was from 2000, it's from 2000, that's from 2000,
  this is 2000, dates from, dates back to, was taken in 2000, taken back in, was filmed in 2000,
  is actually from, from years ago, is from last year, is from a different, is from another,
  are from a different, is from a movie, is from a film, is from a game, from a video game, is a composite,
  just a rumour, just a rumor, only a rumour, only a rumor, pants on fire, is ai generated, ai slop,
  is ai slop, is actually a, was actually taken, different country, another country,
]

denials: [
  lie, lies, lying, lied, liar, liars, bullshit, bs, bollocks, nonsense, rubbish, incorrect, inaccurate,
  misleading, made up, making things up, photoshop, satire, wrong info, wrong information, don't believe,
  do not believe, don't believe it, don't believe this, don't buy, not true that, isn't true that, false that,
  untrue that, no truth, not buying, stop spreading, spreading rumors, spreading rumours, no it, no it's,
  no he, no he's, no she, no they, no that's, no there, isn't him, not him, wasn't him, not believable,
  jumping to conclusions, no such thing, not what happened, not the case, no proof, no evidence, scam,
  hogwash, codswallop, clickbait, no way this is real, doesn't exist, total fiction, not from today,
  wrong photo, wrong picture, wrong video, is a different, that's a different, not the same,
]

retorts: [no, not, nope, nah, wrong, isn't, aren't, wasn't, weren't, hasn't, haven't, didn't, doesn't]

objections: [
  you're wrong, you are wrong, ur wrong, u r wrong, you're mistaken, you are mistaken, that's wrong,
  that is wrong, got it wrong, disagree, check your facts, get your facts, facts straight, you're lying,
  you are lying, you're misinformed, you are misinformed,
]

critics: [
  stop saying, stop calling, quit saying, quit calling, people saying, people calling, people who say,
  people who call, people who think, people claiming, people crying, people are calling, those saying,
  those calling, those who say, those who call, those who think, those claiming, anyone saying,
  anyone calling, anyone who says, anyone who calls, anyone who thinks, everyone saying, everyone calling,
  everyone who says, whoever says, whoever said, whoever thinks, idiots saying, idiots calling, trolls saying,
  trolls calling, you say, you call, you calling, you think, you saying, dare you, dare call, they'll say,
  they will say, they'll call, wish it was, wish it were, wish this was, wish this were, hoped it was,
  thought it was, thought this was, deniers, i wish it was, i wish it were, i wish this was, i wish this were,
]

doubts: [
  doubt, doubts, doubtful, dubious, skeptical, sceptical, questionable, fishy, unlikely, hard to believe,
  not sure, not so sure, not convinced, citation needed, source please, your source, any source, any proof,
  any evidence, prove it, show proof, how do you know, are you sure, says who, is this true, is it true,
  is that true, is this real, is this confirmed, can anyone confirm, can you confirm, please confirm,
  pls confirm, please verify, verify, needs confirmation, unconfirmed, unverified, not confirmed,
  not been confirmed, not yet confirmed, not verified, no confirmation, if true, if this is true,
  if that's true, if it's true, hope this isn't true, hope it's not true, hope this is not true, speculation,
  speculating, speculate, rumor, rumour, rumors, rumours, doesn't add up, makes no sense, doesn't make sense,
  yeah right, retract, delete this, conflicting reports, clarify, clarification, fact check, since when,
  assumption, is that real, is it real, link please, source needed, need a source, needs a source, need proof,
  pics or it didn't happen, take with a grain of salt, pinch of salt, not credible, can't be true,
  can't be real, cannot be true, hope this is fake, hope it's fake, unable to confirm, yet to be confirmed,
  correction, fact checked, factcheck,
]

affirmations: [
  true, correct, accurate, agree, agreed, exactly, yes, yep, yup, that's right, you're right, you are right,
]

confirmations: [
  confirm, confirms, confirmed, confirming, can confirm, verified, is real, it's real, it's true, it is true,
  legit, i saw it, saw it too, saw it myself, i watched it, i was there, it happened, it did happen,
  really happened, can see it,
]

hedges: [
  reportedly, allegedly, alleged, apparently, supposedly, purportedly, possibly, possible, probably, perhaps,
  maybe, may, might, could, likely, seems, seem, appears, appear, believed, suspected, unconfirmed,
  unverified, not confirmed, not been confirmed, not yet confirmed, not verified, no confirmation, rumor,
  rumour, rumors, rumours, rumored, rumoured, reports of, reports say, reports that, reports suggest,
  sources say, i heard, i hear, hearing, i think, word is, said to, if true, not sure, unable to confirm,
  yet to be confirmed,
]

question_markers: [
  is it true, is this true, is that true, can anyone confirm, does anyone know, anyone know if, wondering if,
  wonder if, is this real, is it real, is that real, can someone confirm,
]

question_words: [
  source, sources, sauce, link, proof, evidence, citation, true, real, really, seriously, serious, srsly,
  sure, certain, official, officially, joke, joking, kidding, reliable, credible, genuine, authentic,
  accurate, correct, fact, facts, according to, get this, get that, based on,
]

open_questions: [
  who, whose, when, where, which, how many, how much, how long, how old, how far, how big, how bad, how did,
  how does, how will, what time, what happened, what caused, what kind, what type, what part, what next,
  what now, why did, why does,
]

challenges: [
  you, your, you're, u, ur, but, then, so, why, how, what, what's, thought, mean, if, even, wait, huh, this,
  that, say, says, said, what about, how come, since when,
]

concerns: [
  pray, prays, praying, prayers, prayer, pray for, thoughts, condolences, rip, rest in peace, god bless,
  god help, hope everyone, hope they, hope you, hope all, hope no one, hope nobody, stay safe, be safe,
  take care, so sad, so sorry, heartbreaking, heartbroken, my heart, oh no, please no, god no, poor, scared,
  worried, crying, can't believe, cannot believe, can't imagine, no words, ok, okay, alright, all right, safe,
  hurt, injured, injuries, casualties, survivors, survive, anyone, anybody, everyone, everybody, help, donate,
  donations, volunteer, blood, shelter, hotline, any news, any word, any update, any updates, any more,
  update, updates, still running, still open, still on, open, closed, cancelled, running, delayed, detour,
  traffic, affect, affected, can i, can we, should i, should we, do i, do we, will i, will we, will there,
  what can, what should, how can i, how can we, how do i, how do we, families, my,
]

opinions: [
  should, shouldn't, ought to, needs to, need to, deserve, deserves, best, worst, greatest, favorite,
  favourite, love, loved, loves, hate, hated, hates, sucks, suck, stupid, dumb, idiot, idiots, moron, morons,
  pathetic, ridiculous, disgrace, disgraceful, disgusting, shame, shameful, outrageous, useless, incompetent,
  overrated, annoying, boring, bored, ugly, beautiful, cute, lovely, gorgeous, funny, hilarious, awesome,
  amazing, cool, nice, wonderful, brilliant, proud, glad, happy, excited, tired, sick of, angry, scared,
  afraid, i think, i feel, i guess, i bet, i wish, i hope, i want, i need, i miss, i swear, i wonder, imo,
  imho, honestly, tbh, hope, hopefully, wish, can't wait, lol, lmao, lmfao, haha, hahaha, smh, ugh, yay,
  gonna, wanna, gotta, let's, congrats, congratulations, thanks, thank you, good luck, good morning,
  good night, happy birthday, bless, fuck, fucking, shit, bitch, ass, damn, wtf, thank god, thank goodness,
]

outcomes: [
  dead, arrest, identified, survivor, survivors, survived, rescued, freed, reopened, reopens, lifted,
  convicted, sentenced, injured, trapped, missing, arson, arsonist, sabotage, bomb, terrorist, terrorists,
  terrorism, suicide, deliberate, deliberately, drunk, hijacked, lightning, poisoned, murdered,
]

common: [
  able, accept, access, accident, account, accuse, act, action, active, add, address, admit, adult, advice,
  affect, afraid, afternoon, age, agency, agent, ago, ahead, aid, air, airline, airport, alarm, alive, allow,
  alone, along, always, ambulance, among, amount, angry, animal, announce, another, answer, anything, apart,
  apartment, apology, appeal, approve, area, argue, arm, army, arrive, art, article, ask, assault, attack,
  attempt, attend, attention, avoid, award, aware, away, baby, back, bad, bag, bail, ball, ban, bank, bar,
  base, battle, beach, bear, beat, beautiful, become, bed, behind, believe, below, best, better, between,
  beyond, bike, bill, bird, birth, bit, black, blame, block, blood, blow, blue, board, boat, body, bomb, book,
  border, boss, both, bottom, box, boy, brain, break, bridge, brief, bring, broke, broken, brother, budget,
  build, built, bullet, burn, bury, bus, business, busy, call, calm, came, camera, camp, campaign, campus,
  cancer, candidate, capital, captain, car, care, carry, case, cash, cat, catch, caught, cause, celebrate,
  center, centre, central, chance, change, chaos, charge, chase, check, chemical, chief, choice, choose,
  church, citizen, civil, civilian, claim, class, clean, clear, climb, clinic, club, coach, coast, cold,
  college, color, come, comment, commit, community, company, complete, concern, concert, condition,
  conference, congress, connect, consider, contact, contain, continue, control, corner, cost, council, count,
  country, couple, course, court, cover, crash, create, crew, crime, crisis, critical, cross, crowd, cry,
  current, custody, customer, cut, dad, daily, dam, damage, danger, dangerous, dark, data, date, daughter,
  day, deadly, deal, dear, death, debate, debris, decide, decision, declare, deep, defend, defense, delay,
  deliver, demand, department, derail, describe, deserve, destroy, detail, different, difficult, direct,
  director, disaster, discuss, disease, doctor, document, dog, dollar, donate, door, double, down, draw,
  dream, drink, drive, driver, drop, drown, drug, dry, each, early, earth, east, easy, eat, economy, edge,
  effect, effort, either, elect, election, electric, else, emergency, employee, empty, end, enemy, energy,
  engine, enjoy, enough, enter, entire, escape, evening, event, every, everything, everywhere, evidence,
  expect, expert, explain, express, extreme, eye, face, fact, factory, fail, fair, family, famous, fan, far,
  farm, fast, fatal, father, fear, federal, feed, feel, feet, fell, felt, ferry, few, field, fight, figure,
  file, fill, film, final, fine, finish, firefighter, firm, first, fish, fix, flag, flee, flight, flood,
  floor, fly, follow, food, foot, footage, force, forecast, foreign, forest, forget, form, former, forward,
  free, fresh, friday, friend, front, fuel, full, fun, fund, funeral, funny, future, game, gang, garden, gas,
  gate, gather, gave, general, girl, give, given, glad, global, go, god, goes, going, gold, gone, good,
  governor, great, green, ground, group, grow, guard, guess, guilty, gun, guy, hair, half, hall, hand, handle,
  hang, happen, happy, hard, harm, hate, head, health, heart, heat, heavy, helicopter, hell, help, hero, hide,
  high, hill, history, holiday, hope, horror, hospital, host, hostage, hot, hotel, human, hunt, hurricane,
  husband, ice, idea, ill, image, immediate, impact, important, incident, include, increase, industry, info,
  information, innocent, instead, interest, international, internet, interview, investigate, investigation,
  involve, issue, item, jail, job, join, journalist, judge, jump, jury, justice, keep, kept, key, kind, king,
  knew, knife, know, known, lady, lake, land, landslide, lane, large, last, late, later, launch, law, lawyer,
  lay, lead, leader, leak, learn, least, leave, led, left, leg, legal, less, let, letter, level, library,
  life, lift, light, lightning, like, limit, line, link, list, listen, little, local, location, lock, long,
  look, loot, loss, lot, loud, love, low, luck, machine, made, magnitude, mail, main, make, mall, manage,
  manager, many, map, marathon, march, mark, market, marry, mass, match, matter, mayor, mean, meant, measure,
  media, medical, meet, member, memorial, memory, mention, mess, message, met, metro, middle, mile, military,
  mill, mind, mine, minister, minor, miss, missile, mission, mom, moment, monday, money, month, morning, most,
  mother, motorway, mountain, move, movie, much, multiple, murder, museum, music, name, nation, national,
  natural, nearby, need, neighbor, neighborhood, neighbour, network, new, next, night, noon, normal, north,
  note, notice, nuclear, number, nurse, occur, ocean, off, offer, office, officer, often, oil, old, once,
  online, open, operation, order, other, own, owner, page, paid, pain, panic, paper, parent, park, parliament,
  part, party, pass, passenger, past, patient, pay, peace, person, phone, pick, picture, piece, pilot, pipe,
  place, plan, plant, play, player, point, policy, political, poll, poor, popular, port, position, post,
  power, prepare, present, president, press, pressure, pretty, prevent, price, prison, private, probe,
  problem, process, product, program, project, promise, property, protect, protest, protester, proud, provide,
  public, pull, push, put, question, quick, quiet, race, radio, raid, rail, railway, rain, raise, rally, ran,
  rate, rather, reach, react, ready, real, reason, receive, recent, record, recover, red, reduce, refuse,
  region, relate, release, relief, remain, remember, remove, reopen, repair, repeat, replace, reporter,
  request, rescue, research, resident, respond, response, rest, restaurant, restore, result, return, reveal,
  review, rich, ride, right, ring, riot, rise, risk, rob, robbery, rock, rocket, roll, roof, room, rose,
  round, rule, run, rush, safe, safety, sale, same, saturday, save, scandal, scare, scene, school, science,
  score, scream, sea, search, season, seat, second, third, pray, prayer, secret, security, seek, seize, sell,
  senate, send, senior, sense, sent, sentence, serious, serve, service, set, several, severe, shake, shelter,
  ship, shock, shop, short, show, sick, side, sign, signal, silence, single, sister, sit, site, situation,
  size, sky, sleep, slow, small, smoke, snow, social, sold, soldier, something, son, song, soon, sorry, sort,
  sound, source, south, space, speak, special, speech, speed, spend, spill, spoke, sport, spot, spread,
  square, stab, stadium, staff, stage, stand, star, state, statement, station, stay, step, stock, stop, store,
  storm, straight, strange, strong, stuck, student, study, stuff, subway, suburb, sudden, suffer, suggest,
  suicide, summer, sun, sunday, supply, support, suppose, sure, surprise, surround, survive, survivor,
  suspect, suspend, system, table, talk, tank, tap, target, tax, teach, teacher, team, tear, tell, terror,
  terrorist, test, text, theater, theatre, thing, think, thought, threat, threaten, through, throw, thursday,
  ticket, time, tiny, together, toll, tomorrow, top, tornado, total, touch, tour, tourist, toward, tower,
  town, toxic, track, trade, traffic, tragedy, train, transport, trap, travel, treat, tree, trial, trip,
  troop, trouble, truck, trust, truth, try, tsunami, tuesday, tunnel, turn, tv, tweet, twitter, type, unarmed,
  understand, union, unit, university, unknown, unsafe, upon, urge, use, usual, vaccine, value, van, vehicle,
  victim, view, violence, violent, virus, visit, voice, volunteer, vote, wait, wake, walk, wall, want, war,
  warm, warn, waste, water, wave, way, weapon, wear, weather, website, wednesday, week, weekend, welcome,
  well, went, west, white, whole, wide, wife, wild, wildfire, wind, window, winter, wish, within, wonder,
  wood, word, work, worker, world, worry, worse, worst, worth, write, written, wrote, yesterday, young, youth,
  zone,
]

places: [
  afghanistan, algeria, argentina, australia, austria, bangladesh, belarus, belgium, bolivia, brazil, britain,
  bulgaria, cambodia, canada, chile, china, colombia, congo, croatia, cuba, denmark, ecuador, egypt, england,
  ethiopia, finland, france, germany, ghana, greece, guatemala, haiti, hungary, iceland, india, indonesia,
  iran, iraq, ireland, israel, italy, japan, jordan, kenya, north korea, south korea, lebanon, libya,
  malaysia, mali, mexico, morocco, myanmar, nepal, netherlands, new zealand, nigeria, norway, pakistan,
  palestine, peru, philippines, poland, portugal, qatar, romania, russia, saudi arabia, scotland, serbia,
  singapore, somalia, south africa, spain, sri lanka, sudan, sweden, switzerland, syria, taiwan, thailand,
  tunisia, turkey, uganda, ukraine, venezuela, vietnam, wales, yemen, zimbabwe, alabama, alaska, arizona,
  arkansas, california, colorado, connecticut, delaware, florida, georgia, hawaii, idaho, illinois, indiana,
  iowa, kansas, kentucky, louisiana, maine, maryland, massachusetts, michigan, minnesota, mississippi,
  missouri, montana, nebraska, nevada, new hampshire, new jersey, new mexico, new york, north carolina,
  south carolina, north dakota, south dakota, ohio, oklahoma, oregon, pennsylvania, rhode island, tennessee,
  texas, utah, vermont, virginia, washington, wisconsin, wyoming, alberta, ontario, quebec, queensland,
  new south wales, amsterdam, ankara, athens, atlanta, auckland, austin, baghdad, baltimore, bangkok,
  barcelona, beijing, beirut, berlin, birmingham, bogota, boston, brisbane, bristol, brooklyn, brussels,
  budapest, buenos aires, cairo, calgary, cape town, chicago, cleveland, copenhagen, dallas, damascus, delhi,
  denver, detroit, dhaka, dubai, dublin, edinburgh, edmonton, frankfurt, gaza, geneva, glasgow, hamburg,
  helsinki, hong kong, houston, istanbul, jakarta, jerusalem, johannesburg, kabul, karachi, kyiv, lagos,
  las vegas, leeds, lima, lisbon, liverpool, london, los angeles, lyon, madrid, manchester, manhattan, manila,
  marseille, melbourne, miami, milan, minneapolis, montreal, moscow, mumbai, munich, nairobi, naples,
  nashville, new orleans, orlando, osaka, oslo, ottawa, paris, perth, philadelphia, phoenix, pittsburgh,
  portland, prague, rio, rome, san diego, san francisco, santiago, sao paulo, seattle, seoul, shanghai,
  st louis, stockholm, sydney, taipei, tehran, tel aviv, tokyo, toronto, vancouver, vienna, warsaw, zurich,
  french, german, canadian, spanish, italian, russian, ukrainian, chinese, japanese, australian, mexican,
  israeli, iranian, iraqi, syrian, nyc, new york city, kiev, uk, united kingdom, usa, united states,
]

before_places: [in, near, at, outside, across, downtown, northern, southern, eastern, western]

after_places: [
  county, city, province, district, township, village, street, avenue, road, boulevard, river, island, valley,
]

numbers: {
  zero: 0, one: 1, two: 2, three: 3, four: 4, five: 5, six: 6, seven: 7, eight: 8, nine: 9, ten: 10,
  eleven: 11, twelve: 12, thirteen: 13, fourteen: 14, fifteen: 15, sixteen: 16, seventeen: 17, eighteen: 18,
  nineteen: 19, twenty: 20, thirty: 30, forty: 40, fifty: 50, sixty: 60, seventy: 70, eighty: 80, ninety: 90,
  dozens: 24, hundreds: 200, thousands: 2000, millions: 2000000, dozen: 12, hundred: 100, thousand: 1000,
  k: 1000, million: 1000000, billion: 1000000000, bn: 1000000000,
}

vague_numbers: [dozens, hundreds, thousands, millions]

synonyms: [
  [dead, fatal, fatally, slain, perished, die, dies, died, dying, death, deaths, kill, kills, killed, killing, fatalities, deceased, passed away, passes away],
  [injured, injures, injury, injuries, hurt, wounded, wounds],
  [shot, shoot, shoots, shooting, shootings, shots, gunfire, gunshots, shots fired],
  [gunman, gunmen, shooter, shooters],
  [explosion, explosions, explode, explodes, exploded, blast, blasts, blew up, blown up],
  [fire, fires, blaze, ablaze, burning, flames, caught fire, catches fire],
  [collapse, collapses, collapsed, collapsing, caved in, fell down, fallen down, came down, come down, gave way],
  [earthquake, earthquakes, quake, tremor], [hit, hits, strike, strikes, struck],
  [police, pd, police department, cop, cops, police officer, police officers, policeman],
  [arrest, arrests, arrested, detained, in custody, into custody, apprehended, captured],
  [close, closes, closed, closure, shut, shuts, shut down, shuts down], [lockdown, locked down, lock down],
  [evacuate, evacuates, evacuated, evacuating, evacuation, evacuations],
  [cancel, cancels, canceled, cancelled, called off],
  [resign, resigns, resigned, resignation, quits, steps down, stepped down],
  [identified, identify, identifies, named, id'd], [plane, planes, aircraft, airplane, airliner, jet],
  [child, children, kid, kids], [people, persons, ppl], [man, men], [woman, women],
  [teen, teens, teenager, teenagers], [home, homes, house, houses], [find, finds, found, discovered],
  [see, sees, seen, saw, spotted], [take, takes, took, taken], [hold, holds, held], [win, wins, won],
  [lose, loses, lost], [fall, falls, fell, fallen], [steal, steals, stole, stolen],
  [begin, begins, began, begun, start, starts, started], [buy, buys, bought], [sink, sinks, sank, sunk],
  [outage, outages, blackout, power outage, power cut], [refused bail, denied bail],
  [refused entry, denied entry, denied access], [government, govt], [prime minister, pm], [highway, hwy],
  [route, rte], [street, st], [road, rd], [avenue, ave], [percent, per cent, pct], [france, french],
  [germany, german], [canada, canadian], [spain, spanish], [italy, italian], [russia, russian],
  [ukraine, ukrainian], [china, chinese], [japan, japanese], [australia, australian], [mexico, mexican],
  [israel, israeli], [iran, iranian], [iraq, iraqi], [syria, syrian], [aboard, onboard, on board],
  [year, years, yr, yrs], [minute, minutes, min, mins], [hour, hours, hr, hrs],
  [new york, nyc, new york city], [kyiv, kiev], [britain, uk, united kingdom], [usa, united states],
]

suffixes: [ings, ing, ies, ied, ed, es, s, e, y]
