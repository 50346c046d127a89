-- The names that share the rarest keys with a query. As find_names, but at a reading's times and weight.
create or replace function ledger_data.search_names(
    p_keys bigint[], p_pool integer, p_valid_at timestamptz, p_known_at timestamptz, p_min_weight float8
) returns table (entity_id text, name text, type text, matched text)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_column
declare
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, p_min_weight);
begin
    return query
    select c.id, e.name, e.type, n.name
    from (
        select entity_id, name from (
            select entity_id, name, 1.0 / count(*) over (partition by wanted) as rarity
            from unnest(p_keys) wanted, lateral (
                select n.entity_id, n.name from ledger_data.name_keys k, lateral (
                    select * from ledger_data.entity_names where tenant_id = r.tenant_id and name_no = k.name_no offset 0
                ) n
                where k.tenant_id = r.tenant_id and k.key = wanted and n.scopes <@ r.scopes
                order by k.name_no limit 100
            ) filed
        ) weighed
        group by 1, 2 order by sum(rarity) desc, 1, 2 offset 0
    ) n, ledger_data.canonical(r, n.entity_id) c, ledger_data.entity_record(r, r.scopes, c.id) e
    where exists (
        select from ledger_data.entity_records(r, r.scopes, c.id) named
        where named.name = n.name
            and r.min_weight <= coalesce((select weight from ledger_data.document_weight(r, named.document_id)), 1)
        offset 0
    )
    limit p_pool;
end
$$;
call ledger_data.expose('ledger_data.search_names', '{ledger_analyst, ledger_service, ledger_worker}');
