-- The part of an erasure that concerns communities and summaries.
create or replace function ledger_data.forget_communities(p_tenant text, p_document_ids text[], p_orphans text[]) returns void
language plpgsql as $$
declare
    v_no bigint := nextval('ledger_data.numbers');
begin
    delete from ledger_data.summaries
    where tenant_id = p_tenant and (document_ids && p_document_ids or entity_ids && p_orphans);
    delete from ledger_data.community_members
    where tenant_id = p_tenant and entity_id = any(p_orphans)
        and audience_no = any(array(select audience_no from ledger_data.audiences where tenant_id = p_tenant));
    update ledger_data.community_progress set change_no = v_no, generation = v_no where tenant_id = p_tenant;
end
$$;
