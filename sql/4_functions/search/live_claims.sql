-- Those of these claims that uphold a current fact, with the fact's ends.
create function ledger_data.live_claims(r ledger_data.reading, p_claim_nos bigint[])
returns table (claim_no bigint, subject_id text, object_id text)
language plpgsql stable as $$
declare
    v_fellows bigint[] := ledger_data.fellow_claims(r, p_claim_nos);
begin
    return query
    select (c.known).claim_no, v.subject_id, (v.fact).object_id
    from ledger_data.judged_values(r, v_fellows) v, unnest(v.claims) c
    where v.status = 'current' and c.status = 'live' and (c.known).claim_no in (select unnest(p_claim_nos));
end
$$;
