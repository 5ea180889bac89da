"""Model-written pairs beyond those in `tests/cases/verdicts/pairs.csv`: form, answer, first post, second post."""

FERRY = "The Kelmouth ferry has sunk in the harbour"
DAM = "The Alder dam has burst after heavy rain"
CRASH = "A coach has crashed on the coast road near Kelmouth"


def _each(form, answer, first, seconds):
    return [(form, answer, first, second) for second in seconds]


QUESTIONS = [
    *_each(
        "reply",
        "comment",
        FERRY,
        [
            "Is anyone hurt?",
            "Are the schools shut tomorrow?",
            "Where can I give blood?",
            "What time did it happen?",
            "How many people were on board?",
            "Is the harbour road open?",
            "Who runs the ferry?",
            "Any news on the crew?",
            "What can we do to help?",
            "Will there be a replacement service?",
            "Does anyone have a number for the hospital?",
            "Are you safe?",
            "Why did the ferry sink?",
            "Is there a live stream?",
            "Was the weather bad?",
        ],
    ),
    *_each(
        "reply",
        "doubt",
        FERRY,
        [
            "Is this true?",
            "Really??",
            "Do you have a source for that?",
            "Has this been confirmed?",
            "Any proof?",
            "Where did you get this?",
            "Are you sure about this?",
            "Is this a joke?",
            "I find that hard to believe",
            "Did the Kelmouth ferry sink in the harbour?",
        ],
    ),
    ("post", "different", FERRY, "Why has the Kelmouth ferry sunk in the harbour?"),
    ("post", "different", FERRY, "Was the captain aboard when the Kelmouth ferry sank in the harbour?"),
    ("post", "no witness", FERRY, "Police cannot confirm that the Kelmouth ferry has sunk in the harbour"),
]

NEGATIONS = [
    *_each(
        "post",
        "no denial",
        FERRY,
        [
            "The Kelmouth ferry has sunk in the harbour, do not go down there",
            "I did not know the Kelmouth ferry had sunk in the harbour",
            "Police won't say why the Kelmouth ferry has sunk in the harbour",
            "The Kelmouth ferry has sunk in the harbour. No ferry is safe",
            "The Kelmouth ferry has sunk in the harbour and nobody is talking about it",
            "No parking at Kelmouth harbour for ferry passengers",
            "I am not taking the Kelmouth ferry from the harbour again",
            "The Kelmouth ferry has sunk in the harbour, and the owner's safety papers were fake",
            "Stop saying it is fake, the Kelmouth ferry has sunk in the harbour",
        ],
    ),
    *_each(
        "reply",
        "no denial",
        FERRY,
        [
            "People saying this is fake should be ashamed",
            "Stop calling it a hoax, I was there",
            "Not surprised, that boat was ancient",
            "I can't believe it",
            "No way! That is awful",
            "I wish this was fake",
            "Not again",
            "This is not good",
            "No, it is real",
        ],
    ),
    (
        "post",
        "no denial",
        "14 dead in Kelmouth chemical plant explosion",
        "Police find no evidence of crime in Kelmouth chemical plant explosion",
    ),
    ("post", "no denial", "Kelmouth rescue teams need your help", "What Kelmouth does not need right now"),
    ("post", "denial", DAM, "No, the Alder dam has not burst"),
    (
        "post",
        "denial",
        "Shark swims down flooded Kelmouth street",
        "That Kelmouth flooded street shark photo is from 2011",
    ),
]

DEBUNKS = [
    *_each(
        "post",
        "no witness",
        "Photo shows the Alder dam bursting",
        [
            "That Alder dam photo is from 2011",
            "Fact check: photo does not show the Alder dam bursting",
            "Fake photo of the Alder dam bursting is going round",
            "Photo of the Alder dam bursting is photoshopped",
            "Misleading photo claims to show the Alder dam bursting",
            "Photo of the Alder dam bursting was taken in 2009",
            "Council debunks photo of the Alder dam bursting",
            "Don't share the photo of the Alder dam bursting",
            "The photo of the Alder dam bursting is actually a dam in another country",
            "Photo of the Alder dam bursting is not real",
            "Satire: photo shows the Alder dam bursting",
            "That photo of the Alder dam bursting is ten years old",
            "Correction: photo shows the Alder dam bursting",
        ],
    ),
    *_each(
        "quote",
        "deny",
        FERRY,
        [
            "Total nonsense",
            "Old footage, please delete",
            "This was debunked last year",
            "AI slop",
            "That is a different ship",
            "The ferry has not sunk in the harbour",
            "Wrong. It docked an hour ago",
        ],
    ),
]

DETAILS = [
    *_each(
        "post",
        "different",
        CRASH,
        [
            "A coach has crashed on the coast road near Kelmouth with 62 on board",
            "A coach driven by Tom Pellerin has crashed on the coast road near Kelmouth",
            "A coach has crashed on the coast road near Kelmouth because its brakes failed",
            "Drunk driver crashed a coach on the coast road near Kelmouth",
        ],
    ),
    ("post", "different", f"{CRASH} with 62 on board", CRASH),
    ("post", "same", CRASH, "Awful. Coach crashed on the coast road near Kelmouth, stay away"),
    (
        "post",
        "different",
        "Bridge shut for repairs | Kelmouth Daily Courier local news",
        "Nurses agree pay deal | Kelmouth Daily Courier local news",
    ),
    (
        "post",
        "different",
        "Library roof leaks again. Subscribe to our morning newsletter for more local stories",
        "Rovers sack their manager. Subscribe to our morning newsletter for more local stories",
    ),
    (
        "post",
        "different",
        "Trains cancelled #storm #weather #coast #flood #wind #rain",
        "Beach huts destroyed #storm #weather #coast #flood #wind #rain",
    ),
]

LANGUAGES = [
    ("post", "same", "Se derrumba el puente de Valdemar", "El puente de Valdemar se ha derrumbado"),
    ("post", "same", "Los bomberos evacúan el mercado de Valdemar", "Bomberos evacuaron mercado de Valdemar"),
    ("post", "denial", "A barragem de Vila Serena rompeu", "É falso que a barragem de Vila Serena rompeu"),
    ("post", "denial", "Le pont de Valmont s'est effondré", "Le pont de Valmont ne s'est pas effondré"),
    ("post", "same", "L'hôpital de Valmont est évacué", "Hôpital de Valmont évacué ce matin"),
    ("post", "denial", "Die Schule in Altenried brennt", "Die Schule in Altenried brennt nicht"),
    ("post", "different", "Drei Tote bei Brand in Altenried", "Zehn Tote bei Brand in Altenried"),
    ("post", "same", "В Заречном закрыли центральный рынок", "Центральный рынок в Заречном закрыт"),
    ("post", "denial", "انهار جسر المدينة القديمة صباح اليوم", "لم ينهار جسر المدينة القديمة صباح اليوم"),
    ("post", "denial", "रामपुर का पुल आज सुबह गिर गया है", "रामपुर का पुल गिरा नहीं है"),
    ("post", "denial", "明石海峡大橋が崩落した", "明石海峡大橋は崩落していない"),
    ("post", "same", "明石海峡大橋が崩落した", "【速報】明石海峡大橋が崩落しました"),
    (
        "post",
        "same",
        "Il ponte di Altavilla è crollato stamattina",
        "Crollato stamattina il ponte di Altavilla",
    ),
    ("reply", "deny", "A barragem de Vila Serena rompeu", "Isso é mentira"),
    ("reply", "comment", "A barragem de Vila Serena rompeu", "Moro no bairro ao lado"),
    ("reply", "doubt", "Se derrumba el puente de Valdemar", "¿Fuente?"),
    ("reply", "comment", "Se derrumba el puente de Valdemar", "¿Cómo podemos ayudar?"),
    ("reply", "deny", "Le pont de Valmont s'est effondré", "Ce n'est pas vrai"),
    ("reply", "deny", "Die Schule in Altenried brennt", "Das ist doch Quatsch"),
    ("reply", "deny", "रामपुर का पुल आज सुबह गिर गया है", "यह खबर सच नहीं है"),
    ("reply", "deny", "明石海峡大橋が崩落した", "これはデマです"),
    ("reply", "affirm", "明石海峡大橋が崩落した", "デマではありません"),
]

ALL = [*QUESTIONS, *NEGATIONS, *DEBUNKS, *DETAILS, *LANGUAGES]
