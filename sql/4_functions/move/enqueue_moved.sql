-- Has the workers show moved documents to their new audience, and go on with what was waiting for the originals.
-- p_numbers is from store_copies.
create or replace function ledger_data.enqueue_moved(p_tenant text, p_ids text[], p_scopes text[], p_numbers jsonb) returns void
language plpgsql as $$
declare
    v_new bigint[] := array(select value::bigint from jsonb_each(p_numbers) order by 1);
    v_claim_nos bigint[] := array(select record_no from ledger_data.claims where tenant_id = p_tenant and record_no = any(v_new) order by 1);
    v_event_nos bigint[] := array(select record_no from ledger_data.events where tenant_id = p_tenant and record_no = any(v_new));
    v_entity_nos bigint[] := array(select record_no from ledger_data.entities where tenant_id = p_tenant and record_no = any(v_new));
    v_document_nos bigint[] := array(select record_no from ledger_data.documents where tenant_id = p_tenant and record_no = any(v_new));
    v_chunk_nos bigint[] := array(select chunk_no from ledger_data.chunks where tenant_id = p_tenant and chunk_no = any(v_new) order by 1);
    v_uncut bigint[] := array(
        select v.record_no from ledger_data.documents d, lateral (
            select record_no from ledger_data.revisions where tenant_id = p_tenant and document_id = d.document_id offset 0
        ) v
        where d.tenant_id = p_tenant and d.document_id = any(p_ids) and d.kind = 'document'
            and not exists (select from ledger_data.chunks where tenant_id = p_tenant and revision_no = v.record_no offset 0)
    );
    v_barred_flows text[] := array(select flow_id from ledger_data.flows where tenant_id = p_tenant and not p_scopes <@ scopes);
    v_waiting ledger_data.jobs[] := array(
        select row(j.*)::ledger_data.jobs from ledger_data.jobs j
        where tenant_id = p_tenant and flow_id <> all(v_barred_flows)
            and (queue in (ledger_data.cutting_queue(), 'remake')
                or flow_id <> 'default' and queue not in (ledger_data.extraction_queue(), 'check'))
        order by job_no
    );
begin
    perform ledger_data.enqueue(p_tenant, 'validate', v_claim_nos || v_entity_nos);
    perform ledger_data.enqueue(p_tenant, 'project', v_event_nos || v_document_nos);
    perform ledger_data.enqueue_names(p_tenant, v_entity_nos);
    perform ledger_data.enqueue(p_tenant, 'index', v_chunk_nos, p_size => 500);
    perform ledger_data.enqueue(
        p_tenant, j.queue, array(select (p_numbers -> n::text)::bigint from unnest(j.record_nos) n where p_numbers ? n::text),
        p_settings => j.settings, p_flow_id => j.flow_id
    )
    from unnest(v_waiting) j;
    perform ledger_data.enqueue_cutting(p_tenant, v_uncut);
    perform ledger_data.resume_extraction(p_tenant);
end
$$;
