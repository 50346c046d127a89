-- Tidies up after those of an instance's discarded jobs that were to cut or to extract.
create or replace function ledger_data.abandon_ingestion(p_tenant text, p_flow_id text, p_jobs ledger_data.jobs[])
returns void
language plpgsql as $$
begin
    perform ledger_data.cancel_extraction(
        p_tenant, p_flow_id, array(select unnest(record_nos) from unnest(p_jobs) where queue = ledger_data.extraction_queue())
    );
    -- Their documents are stored, and search needs their chunks.
    perform ledger_data.enqueue_cutting(
        p_tenant, array(select unnest(record_nos) from unnest(p_jobs) where queue = ledger_data.cutting_queue())
    );
end
$$;
