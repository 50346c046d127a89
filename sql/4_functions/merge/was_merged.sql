-- The id, if a known merge within these scopes names it. Only then is a replay worth its cost.
create or replace function ledger_data.was_merged(r ledger_data.reading, p_scopes text[], p_entity_id text)
returns table (id text)
language sql stable as $$
    select m.id from (
        select entity_id, scopes, record_no from ledger_data.merges where tenant_id = r.tenant_id and entity_id = p_entity_id
        union all
        select other_id, scopes, record_no from ledger_data.merges where tenant_id = r.tenant_id and other_id = p_entity_id
        offset 0
    ) m (id, scopes, record_no)
    where m.scopes <@ p_scopes and m.record_no <= r.merges_no
    limit 1
$$;
