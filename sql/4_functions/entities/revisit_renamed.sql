-- Where one of these records corrects a supplied name or type, drops what was proposed for the old one, and queues the
-- entity to be compared again. Needs the `embed` lock.
create or replace function ledger_data.revisit_renamed(p_tenant text, p_record_nos bigint[]) returns void
language plpgsql as $$
declare
    v_entity_ids text[];
    v_scopes text[];
begin
    for v_scopes, v_entity_ids in
        select e.scopes, array_agg(e.entity_id) from ledger_data.entities e
        where e.tenant_id = p_tenant and e.record_no = any(p_record_nos) and e.extractor_version is null and (
            select (old.name, old.type) is distinct from (e.name, e.type) from ledger_data.entities old
            where old.tenant_id = p_tenant and old.entity_id = e.entity_id and old.extractor_version is null
                and (old.entry_no, old.record_no) < (e.entry_no, e.record_no)
                and old.scopes = e.scopes and old.document_id is not distinct from e.document_id
            order by old.entry_no desc, old.record_no desc limit 1
        )
        group by 1
    loop
        delete from ledger_data.merge_proposals
        where tenant_id = p_tenant and (entity_id = any(v_entity_ids) or other_id = any(v_entity_ids)) and scopes @> v_scopes;
        perform ledger_data.enqueue_resolution(p_tenant, v_entity_ids);
    end loop;
end
$$;
