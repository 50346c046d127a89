create or replace function ledger_data.names_of(p_entity_ids text[]) returns table (given text, name text)
language plpgsql stable set plan_cache_mode = force_generic_plan set enable_seqscan = off set jit = off as $$
-- citus: runs as the owner (it keeps to its caller's reading without any policy)
declare
    r ledger_data.reading := ledger_data.present();
begin
    return query
    select wanted, e.name
    from unnest(p_entity_ids) wanted, ledger_data.canonical(r, wanted) c, ledger_data.entity_record(r, r.scopes, c.id) e;
end
$$;
