create function ledger_data.missing_vectors(p_model text, p_claim_nos bigint[]) returns table (sentence text)
language plpgsql stable security definer as $$
declare
    r ledger_data.reading := ledger_data.whole_reading(ledger.tenant());
    v_fellows bigint[] := ledger_data.fellow_claims(r, p_claim_nos);
begin
    return query
    select distinct s.sentence from (select * from ledger_data.sentences(r, v_fellows) offset 0) s
    where s.sentence is distinct from (
        select v.sentence from ledger_data.fact_vectors v
        where v.tenant_id = r.tenant_id and v.model = p_model and v.claim_no = s.claim_no
    );
end
$$;
