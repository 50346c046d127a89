-- Clears what workers made from a document that is being erased, or about the entities that go with it.
-- A move keeps the replies that workers paid for, which no reader sees.
create or replace function ledger_data.forget(p_tenant text, p_document_id text, p_orphans text[], p_keep_replies boolean default false)
returns void
language plpgsql as $$
begin
    perform ledger_data.forget_entities(p_tenant, p_document_id, p_orphans);
    -- All cached answers go, since any of them may use a name that the document gave.
    delete from ledger_data.model_calls
    where tenant_id = p_tenant
        and (slot is not null or not p_keep_replies and (p_document_id = any(document_ids) or entity_ids && p_orphans));
    perform ledger_data.forget_terms(p_tenant, p_document_id);
    perform ledger_data.forget_communities(p_tenant, p_document_id, p_orphans);
    -- An error message can quote what it failed on. A job that is locked is finishing or being released.
    update ledger_data.jobs set last_error = 'The error was removed by an erasure.'
    where tenant_id = p_tenant and (queue, job_no) in (
        select queue, job_no from ledger_data.jobs
        where tenant_id = p_tenant and last_error is not null for update skip locked
    );
    perform ledger_data.forget_messages(p_tenant, p_document_id);
end
$$;
