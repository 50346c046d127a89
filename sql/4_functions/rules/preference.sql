-- The reviewer's preference for a claim that a reading knows, unless it was undone. `place` rises with the time that
-- it was made, which a move keeps although it gives a new number.
create or replace function ledger_data.preference(r ledger_data.reading, p_claim_no bigint)
returns table (record_no bigint, reason text, place numeric)
language sql stable as $$
    select record_no, reason, extract(epoch from recorded_at) * 1e21 + record_no from (
        select p.record_no, p.recorded_at, p.reason, p.is_preferred from ledger_data.preferences p
        cross join ledger_data.known_by(r.tenant_id, p.entry_no, r.known_at)
        where p.tenant_id = r.tenant_id and p.claim_no = p_claim_no
        order by p.entry_no desc, p.record_no desc
        limit 1
    ) latest
    where is_preferred
$$;
