"""Slurs and obscenities that word lists hold. The list is model-written, and English only."""

import re

# Several have harmless senses too, but a rater sees the word without a context.
OFFENSIVE = frozenset(
    """
    asshole bastard bastardly bitch bitchier bitchiest bitchy butch chink cocksucker colored
    coloured coon crappier crappiest crappy cretin cretinous cripple crippled cunt darky dick
    dickhead dyke effeminate eskimo fag faggot faggy fagot fuck fucked fucker fucking fuckup gimp
    gimpy goddamn goddamned gook gypsy half-breed half-caste homo honky imbecile imbecilic jap kike
    midget mongoloid moron moronic mulatto nappy negro negroid nigga niggardly nigger oriental
    pissed pussy queer redneck redskin retard retarded shit shitfaced shithead shitty sissy skanky
    slut sluttish slutty spastic spaz spic squaw tranny twat uppity wanker wetback whore whorish wop
    """.split()  # noqa: SIM905
)


def offensive_words(text: str) -> set[str]:
    return set(re.findall(r"\w+(?:-\w+)*", text.lower())) & OFFENSIVE
