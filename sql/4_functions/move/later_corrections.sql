-- The latest record names an entity. So a correction that followed a name from one of these documents must be said again
-- after a copy of that name. These are the numbers of those corrections.
create or replace function ledger_data.later_corrections(p_tenant text, p_ids text[]) returns bigint[]
language plpgsql stable as $$
begin
    return array(
        select max(later.record_no)
        from (
            select entity_id, max(record_no) as record_no from ledger_data.entities
            where tenant_id = p_tenant and document_id = any(p_ids) group by 1
        ) moved, lateral (
            select * from ledger_data.entities where tenant_id = p_tenant and entity_id = moved.entity_id offset 0
        ) later
        where later.record_no > moved.record_no and later.extractor_version is null and ledger_data.holds(later.scopes)
        group by later.entity_id, later.scopes
    );
end
$$;
