-- The copies that were retracted along with an original, and whose originals will all stand once these are reinstated.
create or replace function ledger_data.copies_to_reinstate(p_tenant text, p_kind text, p_targets text[]) returns text[]
language plpgsql stable as $$
declare
    v_copy text;
    v_originals text[];
    v_latest ledger_data.withdrawals;
    v_kept text[] := ledger_data.parts_to_reinstate(p_tenant, p_kind, p_targets);
begin
    foreach v_copy in array ledger_data.copies_of(p_tenant, ledger.scopes(), p_kind, p_targets) loop
        continue when ledger_data.table_of(v_copy) = any(p_targets);
        v_originals := array(
            select jsonb_path_query(metadata, '$.graphrag_document_ids[*]') #>> '{}' from ledger_data.document_details
            where tenant_id = p_tenant and document_id = v_copy
        );
        if v_originals = '{}' then  -- It is another name of a renamed file.
            v_originals := p_targets;
        end if;
        select * into v_latest from ledger_data.withdrawals
        where tenant_id = p_tenant and kind = 'document' and target = v_copy order by entry_no desc, record_no desc limit 1;
        continue when v_latest.action is distinct from 'retract';
        perform from ledger_data.withdrawals
        where tenant_id = p_tenant and kind = 'document' and target = any(v_originals) and entry_no = v_latest.entry_no;
        continue when not found;
        perform from (
            select distinct on (target) action from ledger_data.withdrawals
            where tenant_id = p_tenant and kind = 'document' and target = any(v_originals) and target <> all(p_targets)
            order by target, entry_no desc, record_no desc
        ) others
        where action <> 'reinstate';
        continue when found;
        v_kept := v_kept || v_copy;
    end loop;
    return v_kept;
end
$$;
