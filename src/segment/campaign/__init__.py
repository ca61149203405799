"""From a result to a campaign list with a holdout, and from later sales to the campaign's lift."""

from segment.campaign.audience import Audience, make_audience
from segment.campaign.lift import Group, Lift, measure_lift

__all__ = ["Audience", "Group", "Lift", "make_audience", "measure_lift"]
