-- Those of these claims whose vector may still spell a name that was retracted. Only the workers can replace it, so
-- until they have, it must not raise a fact.
create or replace function ledger_data.stale_vectors(r ledger_data.reading, p_model text, p_claim_nos bigint[]) returns bigint[]
language plpgsql stable as $$
declare
    v_whole ledger_data.reading;
    v_fellows bigint[];
    v_sentences text[];
begin
    if not exists (select from ledger_data.withdrawals where tenant_id = r.tenant_id and scopes <@ r.scopes)
        or not exists (
            select from ledger_data.jobs
            where tenant_id = r.tenant_id and queue in ('validate', 'promote', 'project', 'embed:' || p_model)
        )
    then
        return '{}';
    end if;
    v_whole := ledger_data.whole_reading(r.tenant_id);
    v_fellows := ledger_data.fellow_claims(v_whole, p_claim_nos, p_same_value => true);
    v_fellows := array(
        select record_no from ledger_data.claims
        where tenant_id = r.tenant_id and record_no = any(v_fellows) and scopes <@ r.scopes
    );
    v_sentences := array(select sentence from ledger_data.sentences(v_whole, v_fellows));
    return array(
        select claim_no from ledger_data.fact_vectors
        where tenant_id = r.tenant_id and model = p_model and claim_no = any(p_claim_nos) and sentence <> all(v_sentences)
    );
end
$$;
