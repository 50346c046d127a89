-- The sets of scopes that need a row, to retract or reinstate a target within p_reach. None if that changes nothing.
-- A reader sees only the rows within their scopes. So a source or an extractor version gets one for each set in which
-- it is stored and for the shared part of each earlier row, besides the one for p_reach that governs later writes.
create or replace function ledger_data.scopes_to_withdraw(
    p_tenant text, p_action text, p_kind text, p_target text, p_reach text[]
) returns table (scopes text[])
language sql stable as $$
    with concerned as (
        select s.scopes from ledger_data.targeted_scopes(p_tenant, p_kind, p_target) s
        union
        select w.scopes from ledger_data.withdrawal(p_tenant, p_kind, p_target) w where p_kind in ('claim', 'document')
        union
        select p_reach where p_kind in ('source', 'extractor')
        union
        select array(select s from unnest(w.scopes) s where ledger_data.covers(p_reach, array[s]))
        from ledger_data.withdrawals w
        where w.tenant_id = p_tenant and w.kind = p_kind and w.target = p_target and p_kind in ('source', 'extractor')
    ), changing as (
        select c.scopes from concerned c
        where ledger_data.covers(p_reach, c.scopes) and (p_action = 'reinstate')
            = exists (select from ledger_data.withdrawal(p_tenant, p_kind, p_target, c.scopes))
    )
    -- Everyone sees a row for the whole tenant, so it needs no others.
    select scopes from changing where scopes = '{}' or not exists (select from changing where scopes = '{}')
$$;
