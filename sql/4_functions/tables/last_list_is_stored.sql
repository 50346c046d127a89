-- Is every claim stored that a document's last recorded publication lists? A list is written before its claims, so not
-- if that load was stopped, or is an export's. No row if the document has no publication.
create or replace function ledger_data.last_list_is_stored(p_tenant text, p_document_id text) returns table (is_stored boolean)
language sql stable as $$
    select not exists (
        select unnest(recorded.claim_ids)
        except
        select c.claim_id from ledger_data.claims c where c.tenant_id = p_tenant and c.document_id = p_document_id
    )
    from (
        select p.claim_ids from ledger_data.publications p where p.tenant_id = p_tenant and p.document_id = p_document_id
        order by p.record_no + 0 desc limit 1  -- the sum keeps the planner from walking all the tenant's publications
    ) recorded
$$;
