-- `stale_claims`, as whole facts and a few thousand at a time, since all the sides of a batch are held in memory.
create or replace function ledger_data.stale_batches(r ledger_data.reading, p_with_new boolean) returns setof bigint[]
language plpgsql stable as $$
declare
    v_claim_nos bigint[] := ledger_data.stale_claims(r, p_with_new);
begin
    return query
    select array_agg(c.record_no)
    from ledger_data.claims c left join ledger_data.merged_into(r, c.subject_id) s on true
    where c.tenant_id = r.tenant_id and c.record_no = any(v_claim_nos)
    group by abs(hashtext(coalesce(s.id, c.subject_id)) % (cardinality(v_claim_nos) / 5000 + 1));
end
$$;
