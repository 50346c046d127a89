-- Why a withdrawn target takes no writes with these scopes. A writer who may not see a document learns only that
-- its id is not free.
create or replace function ledger_data.withdrawal_refusal(
    p_tenant text, p_kind text, p_target text, p_scopes text[] default null
) returns table (reason text)
language sql stable as $$
    select case when kind <> 'document' or ledger_data.holds(scopes)
        then format(
            '%s %s is %s, and takes no new writes until a reviewer reinstates it',
            kind, quote_literal(target), case action when 'erase' then 'erased' else 'retracted' end
        )
        else 'this id is in use outside your scopes; choose another'
    end
    from ledger_data.withdrawal(p_tenant, p_kind, p_target, p_scopes)
$$;
