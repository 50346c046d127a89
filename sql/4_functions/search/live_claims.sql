-- The claims that uphold a current fact, among these and their fellows.
create or replace function ledger_data.live_claims(r ledger_data.reading, p_claim_nos bigint[]) returns setof bigint
language plpgsql stable as $$
declare
    v_fellows bigint[];
begin
    if p_claim_nos = '{}' then
        return;
    end if;
    v_fellows := ledger_data.fellow_claims(r, p_claim_nos);
    return query
    select (c.known).claim_no from ledger_data.judged_values(r, v_fellows) v, unnest(v.claims) c
    where v.status = 'current' and c.status = 'live';
end
$$;
