-- Makes an empty index for a set, and returns its number.
create or replace function ledger_data.create_vector_index(p_tenant text, p_model text, p_kind text, p_scopes text[], p_dimensions integer)
returns bigint
language plpgsql as $$
declare
    v_index_no bigint := nextval('ledger_data.numbers');
    v_table text := ledger_data.vector_index_table(v_index_no);
    v_pgvector regnamespace := (select extnamespace from pg_extension where extname = 'vector');
begin
    execute format('create table %s (item_no bigint primary key, embedding %s.halfvec(%s) not null)', v_table, v_pgvector, p_dimensions);
    execute format('alter table %s enable row level security, alter column embedding set statistics 0', v_table);
    execute format('comment on table %s is %L', v_table, 'citus: stays on the coordinator');
    execute format('create index on %s using hnsw (embedding %s.halfvec_ip_ops)', v_table, v_pgvector);
    insert into ledger_data.vector_indexes values (p_tenant, p_kind, p_model, v_index_no, p_scopes);
    return v_index_no;
end
$$;
