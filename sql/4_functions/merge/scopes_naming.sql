-- The sets of scopes in which a reading finds this very id, as a JSON list, or null. At most 16, the smallest and oldest.
create or replace function ledger_data.scopes_naming(r ledger_data.reading, p_entity_id text) returns jsonb
language plpgsql stable as $$
begin
    return (
        select jsonb_agg(scopes) from (
            select scopes from (
                select tenant_id, record_no, scopes from ledger_data.entities where entity_id = p_entity_id
                union all select tenant_id, record_no, scopes from ledger_data.claims where subject_id = p_entity_id
                union all select tenant_id, record_no, scopes from ledger_data.claims where object_id = p_entity_id
                union all select tenant_id, record_no, scopes from ledger_data.events where participants @> array[p_entity_id]
            ) mentions
            where tenant_id = r.tenant_id and scopes <@ r.scopes
            group by scopes order by cardinality(scopes), min(record_no) limit 16
        ) sets
    );
end
$$;
