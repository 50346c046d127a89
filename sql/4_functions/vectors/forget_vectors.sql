-- Drops the vectors of documents that are being erased, and of these claims. Needs the `embed` lock.
create or replace function ledger_data.forget_vectors(p_tenant text, p_document_ids text[], p_claim_nos bigint[]) returns void
language plpgsql as $$
declare
    v_chunk_nos bigint[] := array(
        select c.chunk_no from ledger_data.revisions v,
            lateral (select * from ledger_data.chunks where tenant_id = p_tenant and revision_no = v.record_no offset 0) c
        where v.tenant_id = p_tenant and v.document_id = any(p_document_ids)
        union
        -- Chunks that were replaced keep their signs until these jobs run, and nothing says whose they were.
        select n from ledger_data.jobs j, unnest(j.record_nos) n
        where j.tenant_id = p_tenant and j.queue like 'embed\_passages:%'
            and not exists (select from ledger_data.chunks where tenant_id = p_tenant and chunk_no = n offset 0)
    );
    v_model text;
begin
    delete from ledger_data.passage_vectors where tenant_id = p_tenant and chunk_no = any(v_chunk_nos);
    for v_model in select model from ledger_data.embedders where tenant_id = p_tenant loop
        delete from ledger_data.fact_vectors where tenant_id = p_tenant and model = v_model and claim_no = any(p_claim_nos);
        perform ledger_data.file_signs(p_tenant, v_model, 'claim', p_claim_nos);
        perform ledger_data.file_signs(p_tenant, v_model, 'passage', v_chunk_nos);
    end loop;
end
$$;
