-- Clears what workers made from documents that are being erased, or about the entities that go with them.
-- A move keeps the replies that workers paid for, which no reader sees.
create or replace function ledger_data.forget(p_tenant text, p_document_ids text[], p_orphans text[], p_keep_replies boolean default false)
returns void
language plpgsql as $$
declare
    v_entity_nos bigint[] := array(
        select record_no from ledger_data.entities where tenant_id = p_tenant and document_id = any(p_document_ids)
    );
begin
    perform ledger_data.forget_entities(p_tenant, v_entity_nos, p_orphans);
    -- All cached answers go, since any of them may use a name that a document gave.
    delete from ledger_data.model_calls
    where tenant_id = p_tenant
        and (slot is not null or not p_keep_replies and (document_ids && p_document_ids or entity_ids && p_orphans));
    perform ledger_data.forget_terms(p_tenant, p_document_ids);
    perform ledger_data.forget_communities(p_tenant, p_document_ids, p_orphans);
    -- An error message can quote what it failed on. A job that is locked is finishing or being released.
    update ledger_data.jobs set last_error = 'The error was removed by an erasure.'
    where tenant_id = p_tenant and (queue, job_no) in (
        select queue, job_no from ledger_data.jobs
        where tenant_id = p_tenant and last_error is not null for update skip locked
    );
    perform ledger_data.forget_messages(p_tenant, p_document_ids);
end
$$;
