create or replace function ledger.compare_extractors(first text, second text)
returns table (
    source_document_id text, subject_id text, predicate text, object_id text, value jsonb, found_by text,
    first_states text[], second_states text[]
)
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
-- citus: runs as the owner (it keeps to its caller's reading without any policy)
declare
    r ledger_data.reading := ledger_data.present();
    v_claim_nos bigint[] := ledger_data.targeted_claims(r.tenant_id, r.scopes, 'extractor', first)
        || ledger_data.targeted_claims(r.tenant_id, r.scopes, 'extractor', second);
begin
    return query
    select k.document_id, k.subject_id, k.predicate, k.object_id, k.value,
        case when bool_and(k.extractor_version = first) then 'first'
            when bool_and(k.extractor_version = second) then 'second' else 'both' end,
        array_agg(distinct k.state) filter (where k.extractor_version = first),
        array_agg(distinct k.state) filter (where k.extractor_version = second)
    from ledger_data.known_claims(r, v_claim_nos) k
    group by 1, 2, 3, 4, 5;
end
$$;
comment on function ledger.compare_extractors is
    'Each statement that either of two extractor versions drew from a document, and which of them did.';
call ledger_data.expose('ledger.compare_extractors', '{public}');
