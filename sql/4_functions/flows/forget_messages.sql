-- Clears the messages that came from these documents or, with a null, all; and all calls, since any may quote them.
create or replace function ledger_data.forget_messages(p_tenant text, p_document_ids text[]) returns void
language plpgsql as $$
begin
    delete from ledger_data.jobs
    where tenant_id = p_tenant and (queue, job_no) in (
        select queue, job_no from ledger_data.messages
        where tenant_id = p_tenant and (p_document_ids is null or document_ids && p_document_ids)
    );
    -- A file that was sent may hold one as a row. The other rows cannot be kept, so the message stays as a failure that
    -- says so.
    with emptied as (
        update ledger_data.messages set body = null
        where tenant_id = p_tenant and case
            when exists (select from unnest(p_document_ids) id where starts_with(id, document_ids[1] || '#'))
            then body ->> 'name' = document_ids[1]
        end
        returning queue, job_no, document_ids[1] as name
    )
    update ledger_data.jobs j set attempts = ledger_data.max_attempts(), leased_at = null,
        last_error = name || ' was dropped, since a document of it was erased. Send it again without that one.'
    from emptied where j.tenant_id = p_tenant and j.queue = emptied.queue and j.job_no = emptied.job_no;
    delete from ledger_data.calls where tenant_id = p_tenant;
end
$$;
