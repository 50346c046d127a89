-- A stance that the claim would have anyway is not stored, so saying it makes no other claim.
create or replace function ledger_data.stored_stance(g ledger_data.incoming_claim) returns text
language sql immutable as $$
    select nullif(g.stance, ledger_data.stance_of(null, g.grounding, g.valid_from))
$$;
