"""The benchmark's study in oTree: consent, instructions, and 12 items.

Each has four sliders' numbers or, with ASKED=scales, three 6-point scales.
"""

import os
import random

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, models, widgets

HAS_SCALES = os.environ.get("ASKED") == "scales"


class C(BaseConstants):
    NAME_IN_URL = "rating"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 12


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    if HAS_SCALES:
        r1 = models.IntegerField(choices=list(range(1, 7)), widget=widgets.RadioSelectHorizontal)
        r2 = models.IntegerField(choices=list(range(1, 7)), widget=widgets.RadioSelectHorizontal)
        r3 = models.IntegerField(choices=list(range(1, 7)), widget=widgets.RadioSelectHorizontal)
    else:
        r1 = models.IntegerField(min=0, max=100)
        r2 = models.IntegerField(min=0, max=100)
        r3 = models.IntegerField(min=0, max=100)
        r4 = models.IntegerField(min=0, max=100)


def creating_session(subsession):
    if subsession.round_number == 1:
        for player in subsession.get_players():
            player.participant.plan = random.sample(range(109), C.NUM_ROUNDS)


class Consent(Page):
    template_name = "rating/Text.html"

    @staticmethod
    def is_displayed(player):
        return player.round_number == 1


class Instructions(Consent):
    pass


class Rate(Page):
    form_model = "player"
    form_fields = ["r1", "r2", "r3"] if HAS_SCALES else ["r1", "r2", "r3", "r4"]

    @staticmethod
    def vars_for_template(player):
        return {"item": f"phrase {player.participant.plan[player.round_number - 1]}"}


class Done(Page):
    @staticmethod
    def is_displayed(player):
        return player.round_number == C.NUM_ROUNDS


page_sequence = [Consent, Instructions, Rate, Done]
