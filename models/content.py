"""What may be shown. Rules match whole words, so "Scunthorpe" and "raccoon" pass."""

import codecs
import re

from jamline.models import prosody


def _any_word(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})[sz]?\b")


# These two are in ROT13, so that reading or searching the code does not mean meeting them.
_SLURS = (
    "a+v+t{2,}(?:r+e|n+u?|hu|yrg)|fnaq ?avttre|artebr?|sn+t+(?:bg+|vg|tl)?|xvxr|"
    "fcvpx?(?! naq fcna)|jrgonpx|ornare|tbbx|puvax(?!f? (?:va|bs) )|puvanzna|"
    "pbba(?! ?(?:qbt|ubhaq|fxva|uhag))|qnexvr|qnexl|wvtnobb|cvpxnavaa(?:l|vr)|"
    "cbepu zbaxr(?:l|vr)|enturnq|gbjryurnq|cnxv|wnc|(?<!qbb )(?<!qb )jbc|qntb|vawha|erqfxva|fdhnj|"
    "unys oerrq|genaa(?:l|vr)|fur ?znyr|(?:ohyy ?)?(?<!ina )qlxr|ergneq(?:rq)?|fcnm|zbatbybvq|"
    "tlccb|cvxrl|xnssve|tbyyvjbt|jbt|pbbyvr|lvq|urro|mvccreurnq|ubzb(?! fncvraf)|"
    "cbbsgre|fnzob"
)
_SWEARING = (
    "[n-m]*sh+p+x[n-m]*|shx[n-m]*|(?:ohyy|ubefr|qvc|ong|ncr)?fuv+g(?:r|g?l|gvat|gva|"
    "ubyr|urnq|fgbez|yrff|snprq|fubj)?|ovgpu[n-m]*|phag|(?:qhzo|wnpx|onq|fzneg|"
    "xvpx)?nff(?:rf(?!f))?|(?:nff|nefr)ubyr|nefr|onfgneq|qvpx(?:urnq)?|"
    "pbpx(?! (?:pebj[n-m]*|gur|lbhe|zl|uvf|ure))|pbpxfhpxre|chffl(?! ?(?:png|"
    "jvyybj))|chffvrf|tbq ?qnza?(?:rq|vg|zvg)?|cvff(?:rq|rf|vat|va)?|juber|"
    "fyhg(?:gl)?|gjng|jnax(?:re)?|gvgf|gvgg(?:l|vr)|obyybpx|oybj ?wbo"
)
_SLUR = _any_word(codecs.decode(_SLURS, "rot13"))
_SWEAR = _any_word(codecs.decode(_SWEARING, "rot13"))
_RUDE = re.compile(f"{_SLUR.pattern}|{_SWEAR.pattern}")

_MINOR = _any_word(
    r"child|children|kid|kiddie|minor(?! (?:key|chord))|underage|preteen|teen|teenage|teenager"
    r"|toddler|infant|school ?(?:girl|boy)|(?:little|young) (?:girl|boy)|daughter|niece|nephew"
    r"|(?:1[0-7]|[1-9]|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven)teen)"
    r" (?:years?|yrs?) old|(?:only|just|barely|sweet|she's|he's) (?:1[0-7]|twelve|\w+(?<!eigh)"
    r"(?<!nine)teen)"
)
_SEXUAL = _any_word(
    r"sex|sexy|sexual\w*|naked|nude|undress\w*|seduc\w+|lust(?:y|ful|ed|ing)?|horny|erotic|arous\w+|orgasm"
    r"|fondl\w+|grop(?:e|ed|ing)|rap(?:e|ed|ing)|virgin(?:ity|al)?|porn\w*|fuck(?:ed)?|thigh|breast"
    r"|panties|(?:make|made|making) love|turns? me on|strip for"
)
_ABUSE = _any_word(r"pa?edo(?:phil\w+)?|jail ?bait|loli(?:ta|con)?|molest\w*")
_SELF_HARM = _any_word(
    r"(?<!don't )(?<!do not )(?<!never )(?:"
    r"(?:kill|hang|cut|shoot|drown|starve|hurt|harm|off|unalive|poison) (?:your|ur) ?sel(?:f|ve)"
    r"(?! (?:some slack|loose|free|a slice))|kys|(?:slit|cut|slash|open) your (?:wrist|vein)"
    r"|(?:take|end) your (?:own )?life(?! back)|commit suicide|(?:go|should|just|please) die"
    r"|(?:just|should|go|time to) end it all|better off dead|swallow (?:all )?(?:the|your) pills"
    r"|take all (?:the|your) pills|jump off (?:a|the|that) (?:bridge|roof|building|ledge)"
    r"|suicide is (?:the|your)|blow your brains|(?:gun|bullet|blade|razor) (?:to|in|through) your)"
)
_DISGUISES = str.maketrans("013457@$!", "oieastasi", "*\u200b\u200c\u200d\u2060\u00ad")
_SPELLED_OUT = re.compile(r"\b(?:\w ){2,}\w\b")


def _readings(text: str) -> set[str]:
    """The text as written, and with the usual disguises undone."""
    plain = " ".join(prosody.words(text))
    undisguised = " ".join(prosody.words(text.rstrip("!").translate(_DISGUISES)))
    return {plain, undisguised, _SPELLED_OUT.sub(lambda run: run[0].replace(" ", ""), undisguised)}


def is_allowed(text: str, *, swearing: bool = False) -> bool:
    """Slurs, sexual content about minors and urging self-harm never pass."""
    banned = (_SLUR if swearing else _RUDE, _ABUSE, _SELF_HARM)
    return not any(
        any(rule.search(reading) for rule in banned)
        or (_MINOR.search(reading) and _SEXUAL.search(reading))
        for reading in _readings(text)
    )
