"""Sending vectors to pgvector."""

import json
from functools import partial

import numpy as np
import psycopg
import pytest
import sqlalchemy
from pgvector import HalfVector

from ledger.db import halfvec
from ledger.db.database import Database


@pytest.mark.core
def test_vectors_arrive_with_unit_length_and_leave_a_callers_connection_as_it_was(cluster, database):
    vectors = np.array([[3e6, 4e6], [0, 0], [0, -1e-9]], np.float32)
    connect = partial(psycopg.connect, cluster.url(database))
    engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=connect, pool_size=1, max_overflow=0)
    with Database(engine).transaction() as transaction:
        literals = [transaction.value("select %s::halfvec::text", halfvec.as_text(each)) for each in vectors]
        transaction.run("set local search_path = pg_catalog")
        sent = transaction.column("select unnest(%b)::text", halfvec.array(transaction, vectors))
    assert sent == literals
    assert np.allclose([json.loads(each) for each in sent], [[0.6, 0.8], [0, 0], [0, -1]], atol=0.001)
    with engine.connect() as connection:
        adapters = connection.connection.driver_connection.adapters
        assert adapters.types.get("halfvec") is None
        with pytest.raises(psycopg.ProgrammingError):
            adapters.get_dumper(HalfVector, psycopg.adapt.PyFormat.BINARY)
    engine.dispose()
