-- Each revision that an extractor version made claims from.
create or replace function ledger_data.prov_extractions(r ledger_data.reading)
returns table (extractor_version text, document_id text, revision text)
language sql stable as $$
    select distinct c.extractor_version, c.document_id, c.revision from ledger_data.standing_claims(r) c order by 1, 2, 3
$$;
