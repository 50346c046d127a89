-- The caller's visible claims under these targets. A hidden target gets the same error as a missing one.
create or replace function ledger_data.require_targets(p_tenant text, p_kind text, p_targets text[]) returns bigint[]
language plpgsql stable as $$
declare
    v_scopes text[] := ledger.scopes();
    v_all bigint[] := '{}';
    v_found bigint[];
    v_target text;
begin
    foreach v_target in array p_targets loop
        v_found := ledger_data.targeted_claims(p_tenant, v_scopes, p_kind, v_target);
        if v_found = '{}'
            and not exists (
                select from ledger_data.targeted_documents(p_tenant, p_kind, v_target) where scopes <@ v_scopes
            )
            and not exists (
                select from ledger_data.extractors where tenant_id = p_tenant and p_kind = 'extractor' and version = v_target
            )
            and not exists (
                select from ledger_data.withdrawals w, ledger_data.withdrawal(p_tenant, p_kind, v_target, w.scopes) standing
                where w.tenant_id = p_tenant and w.kind = p_kind and w.target = v_target
                    and standing.scopes <@ v_scopes
            )
            and not exists (
                select from ledger_data.weights where tenant_id = p_tenant and p_kind = 'source' and source_id = v_target
            )
        then
            raise sqlstate 'LG002' using message = format(
                'There is no %s %s in tenant %s within your scopes.', p_kind, quote_literal(v_target), p_tenant
            );
        end if;
        v_all := v_all || v_found;
    end loop;
    return v_all;
end
$$;
