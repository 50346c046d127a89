-- With their entities' names, and the evidence of the foremost claim.
create or replace function ledger_data.csv_facts(r ledger_data.reading)
returns table (
    subject_id text, subject_name text, predicate text, object_id text, object_name text, value jsonb,
    valid_from timestamptz, valid_to timestamptz, score float8, support float8, qualifiers jsonb, source_id text,
    document_id text, quote text, claim_ids text[], unit text, belief float8, is_contested boolean
)
language sql stable as $$
    select f.subject_id, f.subject_name, f.predicate, f.object_id, f.object_name, f.value, f.valid_from, f.valid_to, f.score,
        f.support, f.qualifiers, c.source_id, c.document_id, q.quote, f.claim_ids, f.unit, f.belief, f.is_contested
    from ledger_data.facts_about(r, null, null) f
    cross join lateral (
        select * from ledger_data.claims where tenant_id = r.tenant_id and claim_id = f.claim_ids[1] offset 0
    ) c
    left join ledger_data.span_text(c.tenant_id, c.revision_no, c.span_start, c.span_end) q on true
    order by f.subject_id collate "C", f.predicate collate "C", f.fact_id
$$;
