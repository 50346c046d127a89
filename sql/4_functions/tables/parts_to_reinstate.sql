-- The parts that were retracted along with these tables and, where a table was erased, its erased parts.
create or replace function ledger_data.parts_to_reinstate(p_tenant text, p_kind text, p_table_ids text[]) returns text[]
language plpgsql stable as $$
declare
    v_scopes text[] := ledger.scopes();
begin
    return array(
        with latest as materialized (
            select distinct on (target) target, action, entry_no, scopes from ledger_data.withdrawals
            where tenant_id = p_tenant and kind = 'document' and kind = p_kind
                and (target = any(p_table_ids) or ledger_data.table_of(target) = any(p_table_ids))
            order by target, entry_no desc, record_no desc
        )
        select part.target from latest part join latest whole on whole.target = ledger_data.table_of(part.target)
        where part.scopes <@ v_scopes and part.action = whole.action
            and (part.action = 'erase' or part.action = 'retract' and part.entry_no = whole.entry_no)
    );
end
$$;
