-- The vectors of these claims' values that are missing or stale, each with its sentence, or with none if it should go.
-- Those come last. The mark is no later than they are, for store_vectors.
create or replace function ledger_data.vector_changes(
    p_model text, p_claim_nos bigint[], out mark text, out claim_nos bigint[], out sentences text[]
)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_mark text := ledger_data.vectors_mark(ledger.tenant(), p_model);
    r ledger_data.reading := ledger_data.whole_reading(ledger.tenant());
    v_fellows bigint[] := ledger_data.fellow_claims(r, p_claim_nos, p_same_value => true);
begin
    mark := v_mark;
    select coalesce(array_agg(claim_no order by wanted.sentence is null, claim_no), '{}'),
        coalesce(array_agg(wanted.sentence order by wanted.sentence is null, claim_no), '{}')
    into claim_nos, sentences
    from ledger_data.sentences(r, v_fellows) wanted
    full join (
        select claim_no, sentence from ledger_data.fact_vectors
        where tenant_id = r.tenant_id and model = p_model and claim_no = any(v_fellows)
    ) stored using (claim_no)
    where wanted.sentence is distinct from stored.sentence;
end
$$;
call ledger_data.expose('ledger_data.vector_changes', '{ledger_worker}');
