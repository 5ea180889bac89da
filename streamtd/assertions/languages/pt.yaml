# Portuguese. The lists are model-written. Each key is explained in docs/assertions.md.
# Case and accents are ignored. Phrases match whole words, and the longest wins.

code: pt
stemmer: portuguese

fillers: [
  o, a, os, as, um, uma, uns, umas, de, do, da, dos, das, ao, aos, que, se, me, te, lhe, eu, ele, ela, eles,
  você, vocês, meu, minha, seu, sua, este, esta, isto, esse, essa, isso, é, são, era, foi, foram, ser, sido,
  tá, estão, estava, estou, tem, têm, há, houve, teve, tenha, vai, já, muito, muita, mais, todo, toda, todos,
  tudo, também, ainda, só, quase, pelo menos, aqui, aí, lá, assim, agora, agora há pouco, hoje, esta manhã,
  nesta manhã, esta tarde, esta noite, acaba de, acabou de, última hora, urgente, alerta, atenção, notícia,
  notícias, vídeo, foto, fotos, imagem, imagens, mostra, ao vivo, segundo, informa, autoridades, fontes,
  grande, enorme, definitivamente, totalmente, completamente, por favor, obrigado, obrigada, olá, kkk, kkkk,
  nossa, meu deus, que horror, terrível, triste, incrível, não só, sem dúvida, não acredito que, sem palavras,
  ah não,
]

links: [
  e, ou, mas, porém, embora, enquanto, até, desde, em, "no", na, nos, nas, num, numa, com, por, pelo, pela,
  para, pra, sobre, entre, contra, durante, sob, perto de, como, quando, onde,
]

absorbers: [diz, dizem, disse, sabe, sabem, sei, sabia, entendo, explica]

causes: [
  porque, devido a, devido ao, por causa de, por causa do, por causa da, causado por, provocado por, após,
]

negations: [não, nunca, jamais, ninguém, nada, nenhum, nenhuma, nem, sem, já não]

closing_negations: [não]

reversals: [
  falso que, mentira que, não é verdade que, não há provas, não há evidências, desmente, desmentem, desmentiu,
  nega, negam, negou, descarta, descartou, falsamente, não procede que,
]

opposites: {ilegal: legal, inseguro: seguro, insegura: segura, ileso: ferido, ilesos: feridos, vivo: morto}

refutations: [
  falso, falsa, falsos, falsas, boato, boatos, fake, fake news, notícia falsa, alarme falso, desmentido,
  desmentida, montagem, manipulada, manipulado, desinformação, mito, é mentira, é golpe, inventado, inventada,
  gerada por ia, gerado por ia, feita com ia, fora de contexto, é antiga, é antigo, é velha, é velho,
  foto antiga, vídeo antigo, é de 2000, são de 2000, é de outro, é de outra, de anos atrás, não procede,
  nunca aconteceu, não aconteceu,
]

denials: [
  mentira, mentiras, mentiroso, mentirosos, lorota, balela, treta, farsa, besteira, bobagem, photoshop,
  parem de espalhar, pare de espalhar, não é bem assim, não há provas,
]

retorts: [não, nada disso, que nada]

objections: [
  está errado, está errada, tá errado, tá errada, está enganado, está enganada, estás enganado, discordo,
]

critics: [quem diz, quem disse, os que dizem, gente dizendo, parem de dizer, pare de dizer, quem dera fosse]

doubts: [
  duvido, duvidoso, sem confirmação, difícil de acreditar, se for verdade, rumor, rumores, cadê a fonte,
  alguém confirma, alguém pode confirmar, fonte por favor, será verdade,
]

affirmations: [verdade, verdadeiro, correto, exato, exatamente, isso mesmo, concordo, tem razão, sim]

confirmations: [confirmado, confirmada, confirma, confirmam, confirmo, confirmar, verificado, é real, eu vi]

hedges: [
  aparentemente, parece, supostamente, alegadamente, suposto, suposta, possível, possivelmente, talvez,
  pode ter, teria, dizem que, ouvi dizer, sem confirmação, rumor, rumores,
]

question_markers: [alguém sabe se, alguém pode confirmar, será que]

question_words: [fonte, fontes, prova, provas, link, verdade, real, sério, certeza, oficial, procede, piada]

open_questions: [
  quem, quando, onde, qual, quais, quantos, quantas, como, por que, o que houve, o que aconteceu,
]

concerns: [força, orando, orações, pêsames, sentimentos, ajudar, ajuda, doar, ah não, meu deus, meu, minha]

outcomes: [morto, ferido, preso, desaparecido, desaparecidos, resgatado, resgatados, atentado, bomba]

common: [
  acidente, aeroporto, água, ano, ataque, atinge, avião, banco, barco, barragem, bombeiros, carro, casa,
  centro, chuva, cidade, coisa, dano, dia, dizer, emergência, enchente, escola, estação, estado, estrada,
  evacuar, explosão, família, fazer, fechar, fogo, gente, governo, guerra, homem, hora, hospital, igreja,
  incêndio, luz, manhã, mercado, metrô, ministro, mulher, mundo, criança, noite, novo, ônibus, ontem, país,
  pessoa, pode, polícia, ponte, porto, praça, prédio, prefeito, presidente, rio, rua, semana, tempestade,
  tempo, terremoto, trem, vacina, vida, vítima, zona, bem, bom, outro, vez,
]

before_places: [em, perto de]

numbers: {
  zero: 0, dois: 2, duas: 2, três: 3, quatro: 4, cinco: 5, seis: 6, sete: 7, oito: 8, nove: 9, dez: 10,
  onze: 11, doze: 12, treze: 13, catorze: 14, quinze: 15, vinte: 20, trinta: 30, quarenta: 40, cinquenta: 50,
  sessenta: 60, setenta: 70, oitenta: 80, noventa: 90, cem: 100, cento: 100, duzentos: 200, mil: 1000,
  milhão: 1000000, milhões: 1000000, dezenas: 24, centenas: 200, milhares: 2000,
}

vague_numbers: [dezenas, centenas, milhares]

synonyms: [
  [morto, mortos, morta, mortas, morre, morrem, morreu, morreram, morte, mortes, faleceu],
  [ferido, feridos, ferida, feridas], [preso, presos, presa, detido, detidos, detida],
  [terremoto, terramoto, sismo, tremor], [incêndio, incêndios, fogo],
  [desabou, desaba, desabado, desabamento, caiu, cai, caído, ruiu], [enchente, inundação, cheia, alagamento],
]
