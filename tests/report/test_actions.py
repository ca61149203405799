import pytest
from hypothesis import given
from hypothesis import strategies as st

from segment.profiles.profile import Profile, Share
from segment.report.actions import ORDINARY, choose_actions
from segment.report.words import Money

USUAL = {
    "sales": 100_000.0,
    "sales_share": 0.25,
    "spend_mean": 400.0,
    "visits_mean": 8.0,
    "visits_median": 6.0,
    "basket_mean": 50.0,
    "days_since_visit_median": 20.0,
    "discount_rate": 0.1,
    "discounted_share": 0.3,
    "price_index": 1.0,
    "weekend_share": 0.3,
}
EVERYONE = Profile(0, "All customers", 1_000, 1.0, USUAL | {"sales": 400_000.0})


def segment(number, over=(), stability=0.9, **numbers):
    return Profile(number, f"Segment {number}", 250, 0.25, USUAL | numbers, over=list(over), stability=stability)


def actions(*profiles):
    return choose_actions([*profiles, segment(9)], EVERYONE, [], Money("€"))


@pytest.mark.parametrize(
    ("numbers", "title", "figure"),
    [
        ({"spend_mean": 1_000, "sales": 250_000, "sales_share": 0.6}, "Keep them", "€25,000"),
        ({"spend_mean": 40, "sales_share": 0.025}, "Reach them only by free channels", "€40.00"),
        ({"days_since_visit_median": 120}, "Win them back", "120 days"),
        ({"visits_median": 1, "visits_mean": 1.2}, "Earn a second visit", "€1,200"),
        ({"visits_mean": 4, "visits_median": 3}, "Bring them in more often", "4.0 times"),
        ({"basket_mean": 25}, "Add one item", "over €30"),
        ({"discount_rate": 0.25, "spend_mean": 300}, "Tie their offers", "over €60"),
        ({"discount_rate": 0.02}, "Offer convenience", "2% off"),
        ({"price_index": 1.5}, "Show them the top", "50% above"),
    ],
)
def test_the_action_follows_from_the_numbers(numbers, title, figure):
    chosen = actions(segment(1, **numbers))
    assert chosen[1].play.title.startswith(title)
    assert figure in chosen[1].play.why + chosen[1].play.how
    assert chosen[9].play == ORDINARY


def test_the_stronger_case_wins_and_the_other_gets_its_next_best():
    chosen = actions(segment(1, [Share("Tea", 0.1, 2.0, 100)], price_index=1.3), segment(2, price_index=1.6))
    assert [chosen[n].play.title for n in (1, 2)] == ["Build a campaign on Tea", "Show them the top of the range"]


def test_no_campaign_rests_on_a_category_that_few_members_buy():
    assert actions(segment(1, [Share("Caviar", 0.01, 9.0, 12)]))[1].play == ORDINARY


def test_bargain_hunters_are_not_asked_for_full_price():
    assert "full price" not in actions(segment(1, discount_rate=0.13, price_index=1.8))[1].play.how


def test_an_unstable_segment_comes_with_a_caution():
    assert "unstable" in actions(segment(1, stability=0.4))[1].caution


def test_each_of_the_demos_segments_gets_its_own_action(result_of):
    result = result_of("demo")
    chosen = choose_actions(result.profiles, result.everyone, result.bundles.table.to_dict("records"), Money(None))
    assert len({action.play.title for action in chosen.values()} - {ORDINARY.title}) == 5


@given(
    st.fixed_dictionaries(
        {
            name: st.sampled_from([-50.0, 0.0, 0.01, 1.0, 1e9])
            for name in ("sales", "spend_mean", "basket_mean", "discount_rate")
        }
    ),
    st.booleans(),
)
def test_returns_and_zeros_still_give_an_action(numbers, everyone_too):
    everyone = Profile(0, "All customers", 1_000, 1.0, USUAL | (numbers if everyone_too else {}))
    assert len(choose_actions([segment(1, **numbers), segment(2)], everyone, [], Money(None))) == 2


@pytest.mark.parametrize(("prospects", "bundle"), [(30, None), (300, 1)])
def test_a_bundle_needs_enough_prospects_in_the_segment(prospects, bundle):
    pair = {"category_a": "Tea", "category_b": "Cups", "lift": 3.0, "a_only": prospects, "b_only": prospects}
    chosen = choose_actions([segment(1), segment(2)], EVERYONE, [pair | {"segment": 1}], Money(None))
    assert chosen[1].play.bundle == bundle
