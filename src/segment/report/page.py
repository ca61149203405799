"""The report and the plots, each one self-contained file."""

from segment import drift
from segment.backtest import MEAN
from segment.report.cards import cards, lean
from segment.report.components import heat_map, scree
from segment.report.customer_map import customer_map
from segment.report.markup import fill
from segment.report.movement import movement
from segment.report.overview import outcome, overview
from segment.report.words import Money
from segment.result import Result


def render(result: Result) -> str:
    money = Money(result.ledger.currency)
    return fill(
        "page.html",
        result=result,
        ledger=result.ledger,
        everyone=result.everyone,
        evidence=result.model.evidence,
        names={profile.id: profile.name for profile in result.profiles},
        money=money,
        overview=overview(result),
        cards=cards(result, money),
        bundles=result.bundles.table.to_dict("records"),
        movement=movement(result),
        scree=scree(result.model),
        map=customer_map(result),
        lean=lean,
        outcome=outcome,
        MEAN=MEAN,
        PSI_LIMIT=drift.ACT,
        CONGRUENCE_LIMIT=drift.SIMILAR,
    )


def plots(result: Result) -> dict[str, str]:
    """SVG by file name. The viewer's own fonts draw the text, so every script shows."""
    components, heat = scree(result.model), heat_map(result.model)
    return {
        "scree.svg": fill(
            "scree.svg",
            scree=components,
        ),
        "loadings.svg": fill("loadings.svg", heat=heat, scree=components),
    }
