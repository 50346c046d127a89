-- The tables that give a value today for this subject and predicate, from this time.
create or replace function ledger_data.tables_stating(r ledger_data.reading, p_subject_id text, p_predicate text, p_valid_from timestamptz)
returns table (table_id text, source_id text)
language sql stable as $$
    select distinct coalesce(ledger_data.table_of(c.document_id), c.document_id), c.source_id
    from (
        select * from ledger_data.claims s
        where s.tenant_id = r.tenant_id and s.subject_id = p_subject_id and s.predicate = p_predicate and s.scopes <@ r.scopes
        limit 1000
    ) c
    left join ledger_data.latest_decision(r.tenant_id, c.record_no, null) d on true
    where c.valid_from is not distinct from p_valid_from
        and ledger_data.is_table_row(c.claim_id, c.extractor_version) and coalesce(d.state, 'candidate') in ('candidate', 'accepted')
$$;
