"""Who stands, in each period, where a given person stood in one."""

import numpy as np
import pyarrow as pa

from dpe_spark.ask.model import Model, unit_length
from dpe_spark.ask.neighbours import nearest


def role(model: Model, term_id: int, period: int, top: int, min_mentions: int) -> pa.Table:
    target = unit_length(model.vector(term_id, period))
    rankings = []
    for other, label in enumerate(model.periods):
        space = model.space(other, True)
        mentions = model.uses[:, other]
        people, cosines = nearest(space, target, top, mentions[space.term_ids] >= min_mentions)
        ranking = {
            "period": pa.repeat(label, len(people)),
            "rank": np.arange(1, len(people) + 1),
            "person": model.vocabulary["term"].take(people),
            "similarity": cosines,
            "mentions": mentions[people],
        }
        rankings.append(pa.table(ranking))
    return pa.concat_tables(rankings)
