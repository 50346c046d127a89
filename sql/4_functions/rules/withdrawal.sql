-- The retraction or erasure in force on a target, if there is one. A source or an extractor version is withdrawn for
-- some scopes, so give those of the record in question. Without them, only what covers the whole tenant counts.
create or replace function ledger_data.withdrawal(
    p_tenant text, p_kind text, p_target text, p_scopes text[] default null, p_known_at timestamptz default null
) returns table (record_no bigint, scopes text[], action text, kind text, target text, reason text)
language sql stable as $$
    select * from (
        select record_no, scopes, action, kind, target, reason from ledger_data.withdrawals w
        cross join ledger_data.known_by(p_tenant, w.entry_no, p_known_at)
        where w.tenant_id = p_tenant and w.kind = p_kind and w.target = p_target
            and (w.kind in ('claim', 'document') or ledger_data.covers(w.scopes, p_scopes))
        order by w.entry_no desc, w.record_no desc
        limit 1
    ) latest
    where action in ('retract', 'erase')
$$;
