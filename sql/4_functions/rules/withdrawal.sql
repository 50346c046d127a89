-- The retraction or erasure in force on a target, if there is one.
create or replace function ledger_data.withdrawal(p_tenant text, p_kind text, p_target text, p_known_at timestamptz default null)
returns table (record_no bigint, scopes text[], action text, kind text, target text, reason text)
language sql stable as $$
    select * from (
        select record_no, scopes, action, kind, target, reason from ledger_data.withdrawals w
        cross join ledger_data.known_by(p_tenant, w.entry_no, p_known_at)
        where w.tenant_id = p_tenant and w.kind = p_kind and w.target = p_target
        order by w.entry_no desc, w.record_no desc
        limit 1
    ) latest
    where action <> 'reinstate'
$$;
