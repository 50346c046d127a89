-- The verdicts that bind claims, whether their own or their statement's. Worked out for a few thousand at a time.
create or replace function ledger_data.all_verdicts(r ledger_data.reading)
returns table (claim_no bigint, verdict text, reason text)
language sql stable as $$
    select distinct v.key::bigint, v.value ->> 0, v.value ->> 1
    from (
        select array_agg(claim_no) as claim_nos from ledger_data.reviews
        where tenant_id = r.tenant_id and scopes <@ r.scopes
        group by claim_no / 10000
    ) reviewed, jsonb_each(ledger_data.verdicts(r, ledger_data.fellow_claims(r, reviewed.claim_nos))) v
$$;
