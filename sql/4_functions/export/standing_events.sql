-- The events within a reading's scopes whose origin is not withdrawn now.
create or replace function ledger_data.standing_events(r ledger_data.reading) returns setof ledger_data.events
language sql stable as $$
    select e.* from ledger_data.events e
    cross join ledger_data.origin_stands(r.tenant_id, e.document_id, e.extractor_version)
    where e.tenant_id = r.tenant_id and e.scopes <@ r.scopes
$$;
