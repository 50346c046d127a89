create or replace function ledger_data.prov_events(r ledger_data.reading)
returns table (
    event_id text, type text, "time" timestamptz, participants text[], description text, document_id text, revision text
)
language sql stable as $$
    select e.event_id, e.type, e.time, e.participants, e.description, e.document_id,
        (select revision from ledger_data.revisions where tenant_id = r.tenant_id and record_no = e.revision_no)
    from ledger_data.standing_events(r) e
    order by e.record_no
$$;
