# Spanish. The lists are model-written. Each key is explained in docs/assertions.md.
# Case and accents are ignored. Phrases match whole words, and the longest wins.

code: es
stemmer: spanish

fillers: [
  el, la, los, las, un, una, unos, unas, lo, le, les, se, me, te, nos, mi, mis, tu, su, sus, yo, él, ella,
  ellos, usted, este, esta, esto, estos, estas, ese, esa, eso, que, de, del, al, a, es, son, era, fue, fueron,
  ser, sido, está, están, estaba, estoy, ha, han, he, hay, había, haya, habido, tiene, tienen, va, ya, muy,
  más, todo, toda, todos, todas, también, aún, todavía, solo, casi, al menos, aquí, ahí, así, ahora,
  ahora mismo, hoy, esta mañana, esta tarde, esta noche, acaba de, acaban de, última hora, urgente, alerta,
  atención, noticia, noticias, vídeo, foto, fotos, imagen, imágenes, muestra, en vivo, en directo, según,
  informa, informan, autoridades, fuentes, gran, grande, enorme, definitivamente, totalmente, completamente,
  por favor, gracias, hola, jaja, jajaja, vaya, madre mía, dios mío, qué horror, terrible, triste, increíble,
  no solo, sin duda, no puedo creer, no me lo puedo creer, sin palabras, sin embargo, ay no,
]

links: [
  y, e, o, pero, aunque, si, mientras, hasta, desde, en, con, por, para, sobre, entre, contra, durante, bajo,
  ante, hacia, cerca de, como, cuando, donde,
]

absorbers: [dice, dicen, dijo, sabe, saben, sé, sabía, entiendo, explica]

causes: [
  porque, debido a, a causa de, por culpa de, causado por, causada por, provocado por, provocada por, tras,
]

negations: ["no", nunca, jamás, nadie, nada, ningún, ninguna, ninguno, ni, tampoco, sin, ya no]

reversals: [
  falso que, mentira que, no es cierto que, no es verdad que, no hay pruebas, no hay evidencia, desmiente,
  desmienten, desmintió, niega, niegan, negó, descarta, descartan, descartó, falsamente, no creo que,
]

opposites: {ilegal: legal, inseguro: seguro, insegura: segura, ileso: herido, ilesos: heridos, vivo: muerto}

refutations: [
  falso, falsa, falsos, falsas, bulo, bulos, fake, fake news, noticia falsa, falsa alarma, desmentido,
  desmentida, montaje, fotomontaje, manipulada, manipulado, desinformación, mito, es mentira, es un engaño,
  inventado, inventada, generada por ia, generado por ia, hecha con ia, fuera de contexto, es antigua,
  es antiguo, es vieja, es viejo, foto antigua, vídeo antiguo, es de 2000, son de 2000, es de otro,
  es de otra, de hace años, nunca pasó, nunca ocurrió, no ha pasado,
]

denials: [
  mentira, mentiras, mentiroso, mentirosos, miente, mienten, patraña, tontería, tonterías, engaño, farsa,
  photoshop, no me lo creo, no lo creo, dejen de difundir, deja de difundir, no es así, no hay pruebas,
]

retorts: ["no", qué va, para nada]

objections: [te equivocas, se equivoca, estás equivocado, estás equivocada, mientes, no estoy de acuerdo]

critics: [los que dicen, quienes dicen, quien diga, dejen de decir, deja de decir, ojalá fuera]

doubts: [
  lo dudo, dudo, dudoso, sin confirmar, sin verificar, difícil de creer, cita requerida, si es cierto,
  si es verdad, rumor, rumores, no me cuadra, alguien puede confirmar, fuente por favor,
]

affirmations: [cierto, verdad, correcto, exacto, así es, de acuerdo, tienes razón]

confirmations: [
  confirmado, confirmada, confirma, confirman, confirmo, confirmar, verificado, es real, lo vi, lo he visto,
]

hedges: [
  al parecer, parece, supuestamente, presuntamente, presunto, presunta, supuesto, supuesta, posible,
  posiblemente, quizá, quizás, tal vez, podría, habría, dicen que, se dice, sin confirmar, rumor, rumores,
]

question_markers: [alguien sabe si, alguien puede confirmar]

question_words: [
  fuente, fuentes, prueba, pruebas, enlace, verdad, cierto, real, en serio, seguro, oficial, broma,
]

open_questions: [quién, quiénes, cuándo, dónde, cuál, cuántos, cuántas, cómo, por qué, qué pasó]

concerns: [fuerza, ánimo, rezando, oraciones, pésame, ayudar, ayuda, donar, ay no, dios mío, mi]

outcomes: [muerto, herido, detenido, desaparecido, desaparecidos, rescatado, rescatados, atentado, bomba]

common: [
  accidente, aeropuerto, agua, alcalde, año, ataque, autobús, avión, ayer, banco, barco, bomberos, calle,
  carretera, casa, centro, cerrar, ciudad, coche, colegio, cosa, daño, decir, día, dimitir, edificio,
  emergencia, escuela, estación, estado, evacuar, explosión, familia, fuego, gente, gobierno, guerra, hacer,
  hombre, hora, hospital, iglesia, incendio, inundación, lluvia, luz, mañana, mercado, metro, ministro, mujer,
  mundo, niño, noche, nuevo, país, persona, plaza, policía, presa, presidente, pueblo, puede, puente, puerto,
  río, semana, sismo, terremoto, tiempo, tormenta, tren, vacuna, víctima, vida, zona, bien, bueno, otro, vez,
]

before_places: [en, cerca de]

numbers: {
  cero: 0, uno: 1, dos: 2, tres: 3, cuatro: 4, cinco: 5, seis: 6, siete: 7, ocho: 8, nueve: 9, diez: 10,
  once: 11, doce: 12, trece: 13, catorce: 14, quince: 15, veinte: 20, treinta: 30, cuarenta: 40,
  cincuenta: 50, sesenta: 60, setenta: 70, ochenta: 80, noventa: 90, cien: 100, ciento: 100, doscientos: 200,
  mil: 1000, millón: 1000000, millones: 1000000, decenas: 24, cientos: 200, miles: 2000,
}

vague_numbers: [decenas, cientos, miles]

synonyms: [
  [muerto, muertos, muerta, muertas, muere, mueren, murió, murieron, muerte, fallecido, fallecidos, fallece, falleció],
  [herido, heridos, herida, heridas, lesionados], [detenido, detenidos, detenida, arrestado, arrestada],
  [terremoto, sismo, seísmo, temblor], [incendio, incendios, fuego], [caído, cayó, cae, caída],
  [derrumbe, derrumbado, derrumba, derrumbó, colapsó, colapsa, colapsado], [dimitido, dimite, dimitió, renuncia, renunció],
]
