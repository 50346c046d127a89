create or replace function ledger_data.folder_extracted_events(r ledger_data.reading)
returns table (
    event_id text, source_document_id text, type text, "time" timestamptz, participants text[], description text,
    extraction json
)
language sql stable as $$
    select e.event_id, e.document_id, e.type, e.time, e.participants, e.description, x.extraction
    from ledger_data.standing_events(r) e,
        ledger_data.as_folder_extraction(r, e.extractor_version, e.revision_no, e.span_start, e.span_end) x
    where e.extractor_version is not null
    order by e.record_no
$$;
