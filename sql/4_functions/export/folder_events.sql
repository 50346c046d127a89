-- Those that programs recorded. The payload is JSON, as it was stored.
create or replace function ledger_data.folder_events(r ledger_data.reading)
returns table (
    event_id text, source_id text, type text, "time" timestamptz, participants text[], policy_scope text[], payload text
)
language sql stable as $$
    select e.event_id, d.source_id, e.type, e.time, e.participants, e.scopes, (
        select convert_from(body, 'UTF8') from ledger_data.revisions
        where tenant_id = r.tenant_id and record_no = e.revision_no
    )
    from ledger_data.standing_events(r) e, lateral (
        select source_id from ledger_data.documents where tenant_id = r.tenant_id and document_id = e.document_id offset 0
    ) d
    where e.extractor_version is null
    order by e.record_no
$$;
