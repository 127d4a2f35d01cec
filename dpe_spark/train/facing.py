"""Turn a new model to face the one before it, so that exported vectors stay comparable."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.linalg import orthogonal_procrustes

from dpe_spark.count.tables import VOCABULARY
from dpe_spark.lake.journal import Run
from dpe_spark.lake.packing import unpack
from dpe_spark.lake.store import Store
from dpe_spark.train.product import Floats
from dpe_spark.train.tables import VECTORS

# People and this many of the commonest words settle a rotation. The rest are not read.
_WORDS = 8192


def rotation_towards(
    store: Store, earlier: Run, vocabulary: pa.Table, factors: Floats, used: NDArray[np.bool_]
) -> Floats | None:
    """The rotation of U and V that brings each term's sum over periods closest to its earlier one.

    It changes neither the objective nor any cosine. None if the models cannot be compared.
    """
    rank = factors.shape[-1]
    if earlier.builds["train"].facts["rank"] != rank:
        return None
    leading = pc.field("term_id") < earlier.builds["count"].facts["people"] + _WORDS
    earlier_terms = _identities(store.read(VOCABULARY, earlier.builds["count"].id, where=leading))
    places = pc.index_in(_identities(vocabulary), earlier_terms).fill_null(-1).to_numpy()
    if not (shared := places >= 0).any():
        return None

    before = np.zeros((len(earlier_terms), 2, rank), np.float32)
    stored = store.dataset(VECTORS, earlier.builds["train"].id)
    for batch in stored.to_batches(filter=leading, fragment_readahead=1):
        vectors = unpack(batch["vector"], np.float32)[0].reshape(-1, 2, rank)
        periods, terms = batch["period"].to_numpy(), batch["term_id"].to_numpy()
        for period in np.unique(periods):
            before[terms[periods == period]] += vectors[periods == period]
    now = np.zeros((shared.sum(), 2, rank), np.float32)
    for sides, is_used in zip(factors, used[:, shared], strict=True):
        now += sides.transpose(1, 0, 2)[shared] * is_used[:, None, None]
    pairs = (sums.reshape(-1, rank).astype(float) for sums in (now, before[places[shared]]))
    return orthogonal_procrustes(*pairs)[0].astype(np.float32)


def _identities(vocabulary: pa.Table) -> pa.Array:
    """What names a term in any build. No word holds a space."""
    vocabulary = vocabulary.sort_by("term_id")
    people = pc.binary_join_element_wise("person", vocabulary["person_id"], " ")
    return pc.coalesce(people, vocabulary["term"]).combine_chunks()
