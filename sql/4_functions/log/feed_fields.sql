-- The fields that the feed shows of each kind of record. Readers rely on them, so a list may only grow.
create or replace function ledger_data.feed_fields(p_kind text) returns text[]
language sql immutable as $$
    select '{tenant_id, recorded_at, role, actor, scopes}'::text[] || case p_kind
        when 'claim' then '{claim_id, subject_id, predicate, object_id, value, source_id, document_id, revision,
            span_start, span_end, extractor_version, event_id, valid_from, valid_from_precision, valid_to,
            valid_to_precision, confidence, observed_at, observed_is_stated, ttl_days, description, qualifiers,
            grounding, offered_quote, flow_id, flow_template, flow_version, stance, unit, coined_cardinality,
            coined_by}'::text[]
        when 'decision' then '{claim_id, state, reason, decided_by, reviewed, vocabulary_version, renewed_at,
            stated_renewed_at, outdated_at, is_reworded}'
        when 'preference' then '{claim_id, is_preferred, reason}'
        when 'review' then '{claim_id, verdict, reason, reworded_in}'
        when 'withdrawal' then '{action, kind, target, reason}'
        when 'transition' then '{version_id, status, seen_at}'
        when 'weight' then '{source_id, weight, is_loaded, source_group, is_estimated}'
        when 'document' then '{document_id, source_id, kind, renamed_from}'
        when 'publication' then '{document_id, published_at, is_stated}'
        when 'event' then '{event_id, document_id, type, time, participants, description, span_start, span_end,
            extractor_version}'
        when 'entity' then '{entity_id, name, type, description, identifiers, document_id, extractor_version,
            span_start, span_end}'
        when 'merge' then '{action, entity_id, other_id, reason, decided_by}'
        when 'identity' then '{entity_id, canonical_id}'
        when 'vocabulary' then '{version, is_open, definition}'
        when 'predicate' then '{spelling, predicate, is_single, ttl_days, half_life_days, min_score, accept_at,
            needs_review, subject_types, object_types, spellings, label, value_type}'
        when 'extractor' then '{version, definition}'
        when 'extraction' then '{document_id, chunk_digest, extractor_version, revision, span_start, span_end, claims,
            refusals}'
        when 'support_check' then '{claim_id, is_supported, checker}'
        when 'document_details' then '{document_id, revision, title, uri, metadata}'
        when 'revision' then '{document_id, revision, length, page_starts}'
    end
$$;
