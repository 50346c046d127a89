-- The retraction or erasure in force on a target, if there is one.
create function ledger_data.withdrawal(p_tenant text, p_kind text, p_target text, p_known_at timestamptz default null)
returns table (record_no bigint, scopes text[], action text, kind text, target text, reason text)
language sql stable as $$
    select * from (
        select record_no, scopes, action, kind, target, reason from ledger_data.withdrawals w
        where w.tenant_id = p_tenant and w.kind = p_kind and w.target = p_target
            and (p_known_at is null or p_known_at >= (
                select s.known_at from ledger_data.seals s where s.tenant_id = p_tenant and s.entry_no = w.entry_no
            ))
        order by w.entry_no desc, w.record_no desc
        limit 1
    ) latest
    where action <> 'reinstate'
$$;
