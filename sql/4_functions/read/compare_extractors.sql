create or replace function ledger.compare_extractors(first text, second text)
returns table (
    source_document_id text, subject_id text, predicate text, object_id text, value jsonb, found_by text,
    first_states text[], second_states text[], valid_from timestamptz, valid_to timestamptz, stance text, unit text
)
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
-- citus: runs as the owner (it keeps to its caller's reading without any policy)
declare
    r ledger_data.reading := ledger_data.present();
    v_claim_nos bigint[] := '{}';
    v_its_nos bigint[];
    v_version text;
begin
    foreach v_version in array array[first, second] loop
        v_its_nos := ledger_data.targeted_claims(r.tenant_id, r.scopes, 'extractor', v_version);
        -- A version that read a text and found nothing exists too. A hidden one gets the same error as a missing one.
        if v_its_nos = '{}' and not exists (
            select from ledger_data.extractions x
            where x.tenant_id = r.tenant_id and x.extractor_version = v_version and x.scopes <@ r.scopes
        ) then
            raise sqlstate 'LG002' using message = format(
                'There is no extractor version %s in tenant %s within your scopes.', quote_nullable(v_version), r.tenant_id
            );
        end if;
        v_claim_nos := v_claim_nos || v_its_nos;
    end loop;
    return query
    select k.document_id, k.subject_id, k.predicate, k.object_id, k.value,
        case when not bool_or(k.extractor_version = second) then 'first'
            when not bool_or(k.extractor_version = first) then 'second' else 'both' end,
        array_agg(distinct k.state) filter (where k.extractor_version = first),
        array_agg(distinct k.state) filter (where k.extractor_version = second), k.valid_from, k.valid_to, k.stance, k.unit
    from ledger_data.known_claims(r, v_claim_nos) k
    group by 1, 2, 3, 4, 5, k.valid_from, k.valid_to, k.stance, k.unit;
end
$$;
comment on function ledger.compare_extractors is
    'Each statement that either of two extractor versions drew from a document, with its window, stance and unit, and which of them did.';
call ledger_data.expose('ledger.compare_extractors', '{public}');
